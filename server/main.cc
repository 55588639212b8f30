#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <future>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "proto/address.h"
#include "server/health_probe.h"
#include "server/logging.h"
#include "server/rpc/server.h"
#include "server/stations/log.h"

namespace forewarn {
namespace {

// One fit on a huge table can outlast a request to stop. Leaving it behind loses nothing, since
// every ack follows its commit.
constexpr std::chrono::seconds kShutdownLimit(3);

struct Flags {
  ServerOptions server;
  size_t cache_mib = server.cache_bytes >> 20;
  int64_t overdue_seconds = server.overdue_after.count();
  std::string log_level = "info";
  bool log_json = false;
  bool check_health = false;
};

void Declare(CLI::App& app, Flags& flags) {
  ServerOptions& server = flags.server;
  server.listen = kDefaultAddress;
  server.database = "forewarn.db";
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.add_option("--listen", server.listen, "Where to serve; any address but loopback needs TLS")
      ->type_name("HOST:PORT")
      ->default_str(kDefaultAddress)
      ->check([](const std::string& address) { return address.empty() ? "it is empty" : ""; });
  app.add_option("--db", server.database, "The SQLite file, created if need be")
      ->type_name("FILE")
      ->default_str(server.database);
  app.add_option("--threads", server.threads, "Cores for checkpoints (default: all)")
      ->check(CLI::Range(1, 1024));
  app.add_option("--cache-mib", flags.cache_mib, "Memory for idle stations' tables")
      ->capture_default_str()
      ->check(CLI::Range(0, 1 << 20));
  app.add_option("--overdue-seconds", flags.overdue_seconds, "When a pending checkpoint is overdue")
      ->capture_default_str()
      ->check(CLI::Range(0, 1 << 24));
  app.add_option("--tls-cert", server.tls_certificate, "A PEM certificate; turns on TLS and tokens")
      ->type_name("FILE");
  app.add_option("--tls-key", server.tls_key, "Its PEM key")->type_name("FILE");
  app.add_flag("--self-signed", server.self_signed,
               "Turn on TLS and tokens with server.crt, created beside the database");
  app.add_option("--tls-names", server.tls_names, "More host names and addresses for server.crt")
      ->type_name("A,B")
      ->delimiter(',')
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  app.add_flag("--new-admin-token", server.new_admin_token,
               "Replace a lost admin.token, beside the database");
  app.add_option("--health-listen", server.health_listen,
                 "Also answer health checks here, without TLS")
      ->type_name("HOST:PORT");
  app.add_option("--metrics-listen", server.metrics_listen, "Serve Prometheus metrics here")
      ->type_name("HOST:PORT");
  app.add_option("--log-level", flags.log_level, "The least serious lines to log")
      ->capture_default_str()
      ->check(CLI::IsMember({"debug", "info", "warning", "error"}));
  app.add_flag("--log-json", flags.log_json, "Log JSON lines");
  app.add_flag("--check-health", flags.check_health,
               "Serve nothing; exit 0 if the server at --health-listen, or else --listen, is well");
  for (CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr()) continue;
    option->envname(
        "FOREWARN_" +
        absl::StrReplaceAll(absl::AsciiStrToUpper(option->get_single_name()), {{"-", "_"}}));
  }
  app.set_version_flag("--version", "forewarn-server " FOREWARN_VERSION);
  app.footer(
      "Example:\n  forewarn-server --listen 0.0.0.0:50051 --db /var/lib/forewarn/forewarn.db "
      "--self-signed");
}

void PrepareProcess() {
  // A file size limit should refuse a write, as a full disk does, and not end the server.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  // Each station holds a connection, and the usual soft limit is 1,024 files.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

int Fail(const absl::Status& status) {
  LogError(std::string(status.message()));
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
  CLI::App app("Takes labelled samples over gRPC and forecasts whether labelling will pay off.",
               "forewarn-server");
  forewarn::Flags flags;
  forewarn::Declare(app, flags);
  CLI11_PARSE(app, argc, argv);
  forewarn::SetUpLogging(flags.log_level, flags.log_json);
  forewarn::ServerOptions& options = flags.server;
  if (flags.check_health) {
    const absl::Status health = forewarn::ProbeHealth(
        options.health_listen.empty() ? options.listen : options.health_listen);
    return health.ok() ? 0 : forewarn::Fail(health);
  }
  options.cache_bytes = flags.cache_mib << 20;
  options.overdue_after = std::chrono::seconds(flags.overdue_seconds);
  return forewarn::Serve(options);
}
