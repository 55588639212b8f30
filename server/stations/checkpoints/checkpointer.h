#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <unordered_map>

#include "absl/status/status.h"
#include "server/stations/checkpoints/measurer.h"
#include "server/stations/checkpoints/notifier.h"
#include "server/stations/checkpoints/scheduler.h"
#include "server/stations/checkpoints/verdict_issuer.h"

namespace forewarn {

// Keeps every station's checkpoints up with its samples. What is due is always worked out from the
// database, so a restart loses nothing but the training under way. Thread-safe.
class Checkpointer {
 public:
  struct Options {
    Scheduler::Options scheduler;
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
  ~Checkpointer() { measurer_.Stop(); }

  // Looks for work that the station has come to need.
  void Wake(int station_id);
  absl::Status WakeAll();

  // Wakes the station after cancelling what Measurer::Invalidate does, on the same terms.
  void Invalidate(int station_id, int first_changed);

  Health HealthOf(int station_id);

 private:
  using Clock = std::chrono::steady_clock;

  // Exists while a station has work pending.
  struct Backlog {
    Clock::time_point last_progress = Clock::now();
    std::string failure;
    std::chrono::milliseconds retry_delay{250};
  };

  void Advance(int station_id);
  absl::Status TryToAdvance(int station_id);

  Database& database_;
  VerdictIssuer& issuer_;
  Notifier& notifier_;
  const Options options_;
  Measurer measurer_;

  std::mutex mutex_;  // Guards backlogs_.
  std::unordered_map<int, Backlog> backlogs_;

  // Last, so that its threads end before what they use.
  Scheduler scheduler_;
};

}  // namespace forewarn
