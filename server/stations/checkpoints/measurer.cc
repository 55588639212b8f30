#include "server/stations/checkpoints/measurer.h"

#include <algorithm>
#include <climits>
#include <optional>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "server/measure/measure.h"
#include "server/stations/checkpoints/scheduler.h"
#include "server/stations/checkpoints/station_table.h"
#include "storage/checkpoints.h"
#include "storage/database.h"

namespace forewarn {

struct Measurer::Task {
  int size = 0;
  int features = 0;
  v1::Settings settings;
  MemoryBudget::Allowance memory;
};

struct Measurer::Workspace {
  absl::StatusOr<v1::Measurement> Run(Database& database, const Task& task, int threads);

  // Only whoever set `busy` touches these two. The reservation comes first, to outlast the table.
  MemoryBudget::Reservation reservation;
  std::optional<StationTable> samples;

  std::stop_source stop;
  bool busy = false;
  // The last sample that the table or the work under way may rest on.
  int last_sample_used = 0;
  std::optional<absl::StatusOr<v1::Measurement>> finished;
  size_t bytes = 0;
  uint64_t last_used = 0;
};

absl::StatusOr<v1::Measurement> Measurer::Workspace::Run(Database& database, const Task& task,
                                                         int threads) {
  try {
    FOREWARN_RETURN_IF_ERROR(samples->GrowTo(database, task.size, stop.get_token()));
    return Measure(samples->table(), task.settings,
                   {.threads = std::min(threads, task.memory.threads), .stop = stop.get_token()});
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the server lacks the memory to measure ", task.size, " samples"));
  } catch (const std::exception& error) {
    return absl::InternalError(absl::StrCat("measuring ", task.size, " samples: ", error.what()));
  }
}

absl::StatusOr<bool> Measurer::StoreFinished(int station_id) {
  std::unique_lock lock(mutex_);
  const auto entry = workspaces_.find(station_id);
  if (entry == workspaces_.end() || !entry->second->finished) return false;
  const std::shared_ptr<Workspace> workspace = entry->second;
  lock.unlock();

  const absl::StatusOr<v1::Measurement>& measurement = *workspace->finished;
  bool stored = false;
  // If this fails, the measurement is kept for the next try.
  FOREWARN_RETURN_IF_ERROR(database_.Write([&](Sql& sql) {
    // Changes cancel work as they commit, so inside a write no cancellation can still be on its
    // way. A new plan cancels nothing, but may have left no checkpoint at this size.
    stored = measurement.ok() && !workspace->stop.stop_requested() &&
             policy_.SizesOf(sql, station_id).Contains(measurement->sample_count());
    if (stored) InsertMeasurement(sql, station_id, *measurement);
    return absl::OkStatus();
  }));
  if (!measurement.ok() && !workspace->stop.stop_requested()) {
    Invalidate(station_id, 0);
    return measurement.status();
  }
  workspace->reservation.reset();
  lock.lock();
  workspace->finished.reset();
  workspace->busy = false;
  return stored;
}

absl::StatusOr<bool> Measurer::StartNext(int station_id, Scheduler& scheduler) {
  std::unique_lock lock(mutex_);
  if (stopped_) return false;
  std::shared_ptr<Workspace>& slot = workspaces_[station_id];
  if (slot == nullptr) slot = std::make_shared<Workspace>();
  const std::shared_ptr<Workspace> workspace = slot;
  if (workspace->busy) return true;
  workspace->busy = true;
  // Until the task is known, any change may concern it.
  workspace->last_sample_used = INT_MAX;
  lock.unlock();

  const absl::StatusOr<Task> task = FindNextTask(station_id, *workspace, scheduler.threads());
  if (!task.ok() || !workspace->samples) {
    Invalidate(station_id, 0);
    FOREWARN_RETURN_IF_ERROR(task.status());
    return false;
  }
  const Table& table = workspace->samples->table();
  const size_t bytes = task->size == 0 ? table.MemoryBytes() : 0;
  const size_t cache_bytes = task->size == 0 ? memory_.CacheBytes() : 0;

  lock.lock();
  workspace->last_sample_used = std::max<int>(task->size, table.row_count());
  if (task->size == 0) {
    workspace->busy = false;
    workspace->bytes = bytes;
    workspace->last_used = ++clock_;
    EvictLocked(cache_bytes);
    return false;
  }
  lock.unlock();
  const std::weak_ptr<Workspace> weak = workspace;
  workspace->reservation =
      memory_.Reserve(task->memory, [this, &scheduler, station_id, weak, task] {
        const std::shared_ptr<Workspace> granted = weak.lock();
        // Once all work is stopped, the scheduler may be gone.
        if (granted == nullptr || granted->stop.stop_requested()) return;
        // Work that is cancelled in the queue gives its memory back at once.
        scheduler.Compute(station_id, task->size, task->features, [this, weak, task](int threads) {
          const std::shared_ptr<Workspace> running = weak.lock();
          if (running == nullptr || running->stop.stop_requested()) return;
          auto result = running->Run(database_, *task, threads);
          const std::lock_guard finishing(mutex_);
          running->finished = std::move(result);
        });
      });
  return true;
}

absl::StatusOr<Measurer::Task> Measurer::FindNextTask(int station_id, Workspace& workspace,
                                                      int threads) {
  Task task;
  FOREWARN_RETURN_IF_ERROR(database_.Read([&](Sql& sql) -> absl::Status {
    const std::optional<StationRow> station = FindStation(sql, station_id);
    if (!station) return absl::OkStatus();
    task.size = policy_.SizesOf(sql, station_id)
                    .NextToMeasure(station->sample_count, MeasuredSizes(sql, station_id));
    if (task.size == 0) return absl::OkStatus();
    task.settings = ReadSettings(sql, station_id);
    const Shape shape = Shape::Of(sql, *station, task.size);
    task.features = shape.numeric_features + shape.nominal_features;
    FOREWARN_ASSIGN_OR_RETURN(task.memory, memory_.Allow(Footprint::OfCheckpoint(shape), threads));
    // A station that waits for memory must hold none meanwhile.
    if (!workspace.samples || task.memory.waits ||
        static_cast<int>(workspace.samples->table().row_count()) > task.size) {
      workspace.samples.emplace(*station, ReadFeatures(sql, station_id));
    }
    return absl::OkStatus();
  }));
  return task;
}

void Measurer::Invalidate(int station_id, int first_changed) {
  // Freed after the lock is.
  std::shared_ptr<Workspace> cancelled;
  const std::lock_guard lock(mutex_);
  const auto entry = workspaces_.find(station_id);
  if (entry == workspaces_.end() || entry->second->last_sample_used < first_changed) return;
  cancelled = entry->second;
  cancelled->stop.request_stop();
  workspaces_.erase(entry);
}

void Measurer::Stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  for (const auto& [id, workspace] : workspaces_) workspace->stop.request_stop();
}

void Measurer::EvictLocked(size_t cache_bytes) {
  std::vector<std::pair<uint64_t, int>> idle;
  size_t bytes = 0;
  for (const auto& [id, workspace] : workspaces_) {
    if (workspace->busy) continue;
    idle.emplace_back(workspace->last_used, id);
    bytes += workspace->bytes;
  }
  if (bytes <= cache_bytes) return;
  std::ranges::sort(idle);
  for (auto oldest = idle.begin(); bytes > cache_bytes; ++oldest) {
    bytes -= workspaces_.extract(oldest->second).mapped()->bytes;
  }
}

}  // namespace forewarn
