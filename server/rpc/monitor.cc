#include "server/rpc/monitor.h"

#include <chrono>
#include <condition_variable>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "common/mutex.h"
#include "server/rpc/listener.h"
#include "server/rpc/tls_files.h"
#include "server/stations/log.h"
#include "storage/database.h"

namespace forewarn {
namespace {

constexpr std::chrono::milliseconds kMonitorInterval(500);
constexpr int kExpiryNoticeDays = 14;

}  // namespace

Monitor::Monitor(Database& database, const Listener& listener, TlsFiles* tls,
                 std::function<void(bool)> set_serving)
    : database_(database), listener_(listener), tls_(tls), set_serving_(std::move(set_serving)) {
  CheckClients();
  set_serving_(obstacle_.empty());
  CheckDatabase();
  thread_ = std::jthread([this](const std::stop_token& stop) {
    Mutex mutex;
    std::condition_variable_any stopped;
    const MutexLock lock(mutex);
    while (
        !stopped.wait_for(mutex, stop, kMonitorInterval, [&] { return stop.stop_requested(); })) {
      CheckClients();
      CheckDatabase();
    }
  });
}

void Monitor::CheckClients() {
  const std::string obstacle = FindObstacle();
  if (std::exchange(obstacle_, obstacle) == obstacle) return;
  set_serving_(obstacle.empty());
  if (obstacle.empty()) {
    LogInfo("new clients can connect again");
  } else {
    LogError("new clients cannot connect: " + obstacle);
  }
}

std::string Monitor::FindObstacle() {
  if (tls_ != nullptr) {
    const std::string file = tls_->certificate_file().string();
    const Validity validity = tls_->CurrentValidity();
    if (const absl::Status valid = validity.Check(); !valid.ok()) {
      return absl::StrCat("the certificate ", file, " ", valid.message(),
                          "; replace it, or correct this machine's clock if that is wrong");
    }
    const bool soon = validity.end - absl::Now() < absl::Hours(24) * kExpiryNoticeDays;
    if (!std::exchange(expires_soon_, soon) && soon) {
      LogWarning(
          absl::StrCat("the certificate ", file, " expires within ", kExpiryNoticeDays, " days"));
    }
  }
  const int64_t refusals = listener_.refusals();
  if (std::exchange(refusals_, refusals) == refusals && listener_.HasRoom()) return "";
  return absl::StrCat("there are too many connections for the limit of ", FileLimit(),
                      " open files; raise it with `ulimit -n` or LimitNOFILE");
}

void Monitor::CheckDatabase() {
  const bool held = database_.Maintain() > 2 * Database::kUsualLogBytes;
  if (std::exchange(log_held_, held) == held) return;
  const std::string log = database_.path().string() + "-wal";
  if (held) {
    LogWarning(absl::StrCat(log,
                            " is growing because a read of the database has been left open, as by "
                            "an SQL browser; end it, or writes will be refused at ",
                            Database::kMaxLogBytes >> 30, " GiB"));
  } else {
    LogInfo(log + " has its usual size again");
  }
}

}  // namespace forewarn
