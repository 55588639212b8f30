#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "absl/status/statusor.h"
#include "server/stations/checkpoints/checkpoint_sizes.h"
#include "server/stations/memory/memory_budget.h"

namespace forewarn {

class Database;
class Scheduler;

// Gets each station's due measurements made and stored, smallest first, and keeps its table from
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

  // Cancels whatever rests on the station's sample of this number, counted from 1 among those in
  // use, or on a later one. Call it on the commit that changes them.
  void Invalidate(int station_id, int first_changed);

  // Cancels everything, for good.
  void Stop();

 private:
  struct Task;
  struct Workspace;

  // Of size 0 if nothing is due. Otherwise the workspace gets a table to begin from.
  absl::StatusOr<Task> FindNextTask(int station_id, Workspace& workspace, int threads);
  void EvictLocked(size_t cache_bytes);

  Database& database_;
  const CheckpointPolicy& policy_;
  MemoryBudget& memory_;

  std::mutex mutex_;  // Guards what follows, and the workspaces' state.
  std::unordered_map<int, std::shared_ptr<Workspace>> workspaces_;
  uint64_t clock_ = 0;
  bool stopped_ = false;
};

}  // namespace forewarn
