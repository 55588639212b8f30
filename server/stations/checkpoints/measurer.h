#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "absl/status/statusor.h"
#include "common/mutex.h"
#include "forewarn/v1/measurement.pb.h"
#include "server/stations/checkpoints/checkpoint_sizes.h"
#include "server/stations/checkpoints/scheduler.h"
#include "server/stations/checkpoints/verdict_issuer.h"
#include "server/stations/memory/memory_budget.h"

namespace forewarn {

class Database;

// Schedules and stores the measurements of one purpose, one at a time for each station, and caches
// the station's table from one to the next. Thread-safe.
class Measurer {
 public:
  // What became of a finished measurement.
  struct Finished {
    bool stored = false;
    std::optional<OutdatedMeasurement> outdated = {};
  };

  Measurer(Database& database, const CheckpointPolicy& policy, MemoryBudget& memory,
           Purpose purpose)
      : database_(database), policy_(policy), memory_(memory), purpose_(purpose) {}

  // Stores the station's finished measurement, if it has one that is still valid.
  absl::StatusOr<Finished> StoreFinished(int station_id);

  // Starts its next measurement, once there is memory for it, unless one is under way. False if
  // none is due.
  absl::StatusOr<bool> StartNext(int station_id, Scheduler& scheduler);

  bool IsBusy(int station_id);

  // Cancels the work, and drops the table, that uses the station's sample of this number, counted
  // from 1 among those in use, or a later one. Call it on the commit that changes them.
  //
  // Work for a verdict is not cancelled twice in a row, or a run of corrections would hold back all
  // verdicts. The second try goes for the newest checkpoint, and finishes on the samples it began
  // with.
  void Invalidate(int station_id, int first_changed);

  // Cancels the station's work and drops its table.
  void Cancel(int station_id);

  // Cancels everything, for good.
  void Stop();

 private:
  struct Task;
  struct Workspace;

  // What is known about a station's workspace without touching the table in it.
  struct Slot {
    std::shared_ptr<Workspace> workspace;
    // True from the search for a task until its result is stored. A busy slot is never evicted.
    bool busy = false;
    // The last sample, counted from 1, that the table holds or the work under way will read.
    int last_sample_used = 0;
    // Whether those samples have changed since the work began.
    bool outdated = false;
    // The result of the work, until it is stored.
    std::shared_ptr<const absl::StatusOr<v1::Measurement>> finished;
    // For eviction: the table's size, and the value of `clock_` when the slot became idle.
    size_t bytes = 0;
    uint64_t idle_since = 0;
  };

  // Sets the workspace's task, which has size 0 if nothing is due. Otherwise the workspace is given
  // a table that can grow to that size.
  absl::Status FindNextTask(int station_id, Workspace& workspace, bool interrupted, int threads);
  // Null if the work in this workspace has been cancelled.
  Slot* SlotOfLocked(int station_id, const Workspace& workspace)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Gives the workspace, so that a large table can be freed after the lock is released.
  [[nodiscard]] std::shared_ptr<Workspace> CancelLocked(int station_id)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Drops the tables that have been idle longest, until the rest fit in `cache_bytes`.
  void EvictLocked(size_t cache_bytes) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Database& database_;
  const CheckpointPolicy& policy_;
  MemoryBudget& memory_;
  const Purpose purpose_;

  Mutex mutex_;
  // By station ID.
  std::unordered_map<int, Slot> slots_ ABSL_GUARDED_BY(mutex_);
  // The stations whose last try at a verdict was cancelled by a correction.
  std::unordered_set<int> interrupted_ ABSL_GUARDED_BY(mutex_);
  uint64_t clock_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopped_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace forewarn
