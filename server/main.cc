#include <sys/resource.h>

#include <csignal>
#include <future>
#include <optional>
#include <thread>

#include "server/flags.h"
#include "server/health_probe.h"
#include "server/logging.h"
#include "server/rpc/server.h"
#include "server/stations/log.h"
#include "server/stations/memory/allocation.h"

namespace forewarn {
namespace {

// One fit on a huge table can outlast a request to stop. Leaving it behind loses nothing, since
// every ack follows its commit.
constexpr std::chrono::seconds kShutdownLimit(3);

void PrepareProcess() {
  // A file size limit should refuse a write, as a full disk does, and not end the server.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  // Renewal scripts send this. The server finds a new certificate without it.
  std::signal(SIGHUP, SIG_IGN);
  FitThreadsToDataLimit();
  // Each station holds a connection, and the usual soft limit is 1,024 files.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

int Fail(const absl::Status& status) {
  LogError(std::string{status.message()});
  return 1;
}

int Serve(const ServerOptions& options) {
  PrepareProcess();
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // Every later thread inherits the mask.
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::promise<void> request;
  const std::future<void> stop = request.get_future();
  // On a thread of its own, this also ends a start that is still checking a large database.
  std::thread([signals, request = std::move(request)]() mutable {
    int signal = 0;
    sigwait(&signals, &signal);
    request.set_value();
    std::this_thread::sleep_for(kShutdownLimit);
    std::_Exit(0);
  }).detach();
  const absl::StatusOr<std::unique_ptr<Server>> server = Server::Start(options);
  if (!server.ok()) return Fail(server.status());
  stop.wait();
  LogInfo("stopping");
  return 0;
}

}  // namespace
}  // namespace forewarn

int main(int argc, char** argv) {
  forewarn::ServerFlags flags;
  if (const std::optional<int> code = forewarn::ParseServerFlags(argc, argv, flags)) return *code;
  forewarn::SetUpLogging(flags.log_level, flags.log_json);
  const forewarn::ServerOptions& options = flags.server;
  if (flags.check_health) {
    const absl::Status health = forewarn::ProbeHealth(
        options.health_listen.empty() ? options.listen : options.health_listen);
    return health.ok() ? 0 : forewarn::Fail(health);
  }
  return forewarn::Serve(options);
}
