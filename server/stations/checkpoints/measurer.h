#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <unordered_map>

#include "absl/status/statusor.h"
#include "common/mutex.h"
#include "forewarn/v1/measurement.pb.h"
#include "server/stations/checkpoints/checkpoint_sizes.h"
#include "server/stations/memory/memory_budget.h"

namespace forewarn {

class Database;
class Scheduler;

// Schedules and stores each station's due measurements, smallest first, and caches its table from
// one to the next. Thread-safe.
class Measurer {
 public:
  Measurer(Database& database, const CheckpointPolicy& policy, MemoryBudget& memory)
      : database_(database), policy_(policy), memory_(memory) {}

  // Stores the station's finished measurement, if it has one, and says whether it had.
  absl::StatusOr<bool> StoreFinished(int station_id);

  // Starts its next measurement, once there is memory for it, unless one is under way. False if
  // none is due.
  absl::StatusOr<bool> StartNext(int station_id, Scheduler& scheduler);

  // Cancels the work, and drops the table, that uses the station's sample of this number, counted
  // from 1 among those in use, or a later one. Call it on the commit that changes them.
  void Invalidate(int station_id, int first_changed);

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
    // The result of the work, until it is stored.
    std::shared_ptr<const absl::StatusOr<v1::Measurement>> finished;
    // For eviction: the table's size, and the value of `clock_` when the slot became idle.
    size_t bytes = 0;
    uint64_t idle_since = 0;
  };

  // The task has size 0 if nothing is due. Otherwise the workspace is given a table that can grow
  // to that size.
  absl::StatusOr<Task> FindNextTask(int station_id, Workspace& workspace, int threads);
  // Null if the work in this workspace has been cancelled.
  Slot* SlotOfLocked(int station_id, const Workspace& workspace)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Drops the tables that have been idle longest, until the rest fit in `cache_bytes`.
  void EvictLocked(size_t cache_bytes) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Database& database_;
  const CheckpointPolicy& policy_;
  MemoryBudget& memory_;

  Mutex mutex_;
  // By station ID.
  std::unordered_map<int, Slot> slots_ ABSL_GUARDED_BY(mutex_);
  uint64_t clock_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopped_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace forewarn
