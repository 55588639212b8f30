#pragma once

#include <chrono>
#include <string>
#include <unordered_map>

#include "absl/status/status.h"
#include "common/mutex.h"
#include "server/stations/checkpoints/measurer.h"
#include "server/stations/checkpoints/notifier.h"
#include "server/stations/checkpoints/scheduler.h"
#include "server/stations/checkpoints/verdict_issuer.h"

namespace forewarn {

// Keeps every station's checkpoints up with its samples: its verdict first, and at a lower priority
// its history, which is the checkpoints before the newest. What is due is always worked out from
// the database, so a restart loses nothing but the training under way. Thread-safe.
class Checkpointer {
 public:
  struct Options {
    Scheduler::Options scheduler;
    // These two are explained in ServerOptions.
    size_t cache_bytes = 0;
    std::chrono::seconds overdue_after{};
    // Whether to log each verdict.
    bool log_verdicts = false;
    // See ServerOptions.
    bool cover_every_sample = false;
  };

  struct Health {
    // Why the last try failed; empty if it did not.
    std::string failure;
    bool overdue = false;
  };

  Checkpointer(Database& database, const CheckpointPolicy& policy, VerdictIssuer& issuer,
               Notifier& notifier, MemoryBudget& memory, const Options& options);
  ~Checkpointer() {
    verdicts_.Stop();
    history_.Stop();
  }

  // Looks for work that the station has come to need.
  void Wake(int station_id);
  absl::Status WakeAll();

  // These call Measurer's functions of the same names, and then wake the station.
  void Invalidate(int station_id, int first_changed);
  void Cancel(int station_id);

  Health HealthOf(int station_id);

 private:
  using Clock = std::chrono::steady_clock;

  // A station has one of these while its verdict is pending or its work fails.
  struct Backlog {
    Clock::time_point last_progress = Clock::now();
    std::string failure;
    std::chrono::milliseconds retry_delay{250};
  };

  // Takes one step towards the checkpoints that are due. After a failure it retries with backoff.
  void Advance(int station_id);
  absl::Status TryToAdvance(int station_id);
  // Whether the history is being measured. Unless `may_start`, no new measurement begins.
  absl::StatusOr<bool> ContinueHistory(int station_id, bool may_start);
  void WakeAfterChange(int station_id);
  void Announce(const VerdictIssuer::Outcome& outcome);

  Database& database_;
  VerdictIssuer& issuer_;
  Notifier& notifier_;
  const Options options_;
  Measurer verdicts_;
  Measurer history_;

  Mutex mutex_;
  std::unordered_map<int, Backlog> backlogs_ ABSL_GUARDED_BY(mutex_);

  // Declared last, so that its threads end before the members that they use are destroyed.
  Scheduler scheduler_;
};

}  // namespace forewarn
