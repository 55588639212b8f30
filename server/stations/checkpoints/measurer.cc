#include "server/stations/checkpoints/measurer.h"

#include <algorithm>
#include <climits>
#include <optional>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "server/measure/extension.h"
#include "server/measure/measure.h"
#include "server/stations/checkpoints/scheduler.h"
#include "server/stations/checkpoints/station_table.h"
#include "storage/checkpoints.h"
#include "storage/database.h"

namespace forewarn {

// One measurement to make, of the first `size` samples.
struct Measurer::Task {
  int size = 0;
  int features = 0;
  // The measurement to extend, if there is one.
  std::optional<v1::Measurement> base;
  v1::Settings settings;
  MemoryBudget::Allowance memory;

  Subsample rows() const { return {size, features}; }
};

// A station's table, with the memory reserved for measuring it and the means to cancel that.
struct Measurer::Workspace {
  absl::StatusOr<v1::Measurement> Run(Database& database, const Task& task, int threads);

  // These two need no lock, because only the thread that works for a busy slot uses them. The
  // reservation is declared first so that it outlasts the table.
  MemoryBudget::Reservation reservation;
  std::optional<StationTable> samples;

  // What CheckpointSizes::BaseOf gave for the last task.
  int base_size = 0;

  std::stop_source stop;
};

absl::StatusOr<v1::Measurement> Measurer::Workspace::Run(Database& database, const Task& task,
                                                         int threads) {
  try {
    const Effort effort = {std::min(threads, task.memory.threads), stop.get_token()};
    FOREWARN_RETURN_IF_ERROR(samples->GrowTo(database, task.rows(), effort.stop));
    std::optional<v1::Measurement> measurement;
    if (task.base) {
      FOREWARN_ASSIGN_OR_RETURN(measurement,
                                Extend(*task.base, samples->table(), task.settings, effort));
    }
    if (!measurement) {
      FOREWARN_ASSIGN_OR_RETURN(measurement, Measure(samples->table(), task.settings, effort));
    }
    task.rows().Scale(*measurement);
    return *std::move(measurement);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the server lacks the memory to measure ", task.size, " samples"));
  } catch (const std::exception& error) {
    return absl::InternalError(absl::StrCat("measuring ", task.size, " samples: ", error.what()));
  }
}

absl::StatusOr<bool> Measurer::StoreFinished(int station_id) {
  MutexLock lock(mutex_);
  const auto entry = slots_.find(station_id);
  if (entry == slots_.end() || entry->second.finished == nullptr) return false;
  const std::shared_ptr<Workspace> workspace = entry->second.workspace;
  const auto finished = entry->second.finished;
  lock.Unlock();

  const absl::StatusOr<v1::Measurement>& measurement = *finished;
  bool stored = false;
  // If this fails, the measurement is kept for the next try.
  FOREWARN_RETURN_IF_ERROR(database_.Write([&](Sql& sql) {
    // Changes cancel work as they commit, so inside a write no cancellation can still be on its
    // way. A new plan cancels nothing, but may have left no such checkpoint at this size.
    const CheckpointSizes sizes = policy_.SizesOf(sql, station_id);
    stored = measurement.ok() && !workspace->stop.stop_requested() &&
             sizes.Contains(measurement->sample_count()) &&
             sizes.BaseOf(measurement->sample_count()) == workspace->base_size;
    if (stored) InsertMeasurement(sql, station_id, *measurement);
    return absl::OkStatus();
  }));
  if (!measurement.ok() && !workspace->stop.stop_requested()) {
    Invalidate(station_id, 0);
    return measurement.status();
  }
  workspace->reservation.reset();
  lock.Lock();
  if (Slot* slot = SlotOfLocked(station_id, *workspace)) {
    slot->finished = nullptr;
    slot->busy = false;
  }
  return stored;
}

absl::StatusOr<bool> Measurer::StartNext(int station_id, Scheduler& scheduler) {
  MutexLock lock(mutex_);
  if (stopped_) return false;
  Slot& before = slots_[station_id];
  if (before.busy) return true;
  if (before.workspace == nullptr) before.workspace = std::make_shared<Workspace>();
  const std::shared_ptr<Workspace> workspace = before.workspace;
  before.busy = true;
  // Until the task is known, a change to any sample must cancel it.
  before.last_sample_used = INT_MAX;
  lock.Unlock();

  const absl::StatusOr<Task> task = FindNextTask(station_id, *workspace, scheduler.threads());
  if (!task.ok() || !workspace->samples) {
    Invalidate(station_id, 0);
    FOREWARN_RETURN_IF_ERROR(task.status());
    return false;
  }
  const Table& table = workspace->samples->table();
  const size_t bytes = task->size == 0 ? table.MemoryBytes() : 0;
  const size_t cache_bytes = task->size == 0 ? memory_.CacheBytes() : 0;

  lock.Lock();
  Slot* slot = SlotOfLocked(station_id, *workspace);
  // Whoever cancelled the work has woken the station again.
  if (slot == nullptr) return task->size != 0;
  slot->last_sample_used = std::max(task->size, workspace->samples->samples_read());
  if (task->size == 0) {
    slot->busy = false;
    slot->bytes = bytes;
    slot->idle_since = ++clock_;
    EvictLocked(cache_bytes);
    return false;
  }
  lock.Unlock();
  const std::weak_ptr<Workspace> weak = workspace;
  workspace->reservation =
      memory_.Reserve(task->memory, [this, &scheduler, station_id, weak, task] {
        const std::shared_ptr<Workspace> granted = weak.lock();
        // Once all work is stopped, the scheduler may be gone.
        if (granted == nullptr || granted->stop.stop_requested()) return;
        // The queue holds only a weak pointer, so that cancelled work frees its memory at once.
        scheduler.Compute(station_id, task->rows().size(), task->features,
                          [this, station_id, weak, task](int threads) {
                            const std::shared_ptr<Workspace> running = weak.lock();
                            if (running == nullptr || running->stop.stop_requested()) return;
                            auto result = std::make_shared<absl::StatusOr<v1::Measurement>>(
                                running->Run(database_, *task, threads));
                            const MutexLock finishing(mutex_);
                            if (Slot* owner = SlotOfLocked(station_id, *running))
                              owner->finished = std::move(result);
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
    const CheckpointSizes sizes = policy_.SizesOf(sql, station_id);
    const std::vector<int> measured = MeasuredSizes(sql, station_id);
    task.size = sizes.NextToMeasure(station->sample_count, measured);
    if (task.size == 0) return absl::OkStatus();
    task.settings = ReadSettings(sql, station_id);
    task.features = ReadFeatures(sql, station_id).size();
    const int base_size = workspace.base_size = sizes.BaseOf(task.size);
    if (base_size < task.size && task.rows().has_all()) {
      if (std::ranges::binary_search(measured, base_size)) {
        task.base = ReadMeasurement(sql, station_id, base_size);
      } else {
        task.size = base_size;
      }
    }
    const Shape shape = Shape::Of(sql, *station, task.rows().size());
    FOREWARN_ASSIGN_OR_RETURN(task.memory, memory_.Allow(Footprint::OfCheckpoint(shape), threads));
    // A station that waits for memory must hold none meanwhile.
    if (!workspace.samples || task.memory.waits || !workspace.samples->CanGrowTo(task.rows())) {
      workspace.samples.emplace(*station, ReadFeatures(sql, station_id));
    }
    return absl::OkStatus();
  }));
  return task;
}

void Measurer::Invalidate(int station_id, int first_changed) {
  // Declared before the lock, so that a large table is freed after the lock is released.
  std::shared_ptr<Workspace> cancelled;
  const MutexLock lock(mutex_);
  const auto entry = slots_.find(station_id);
  if (entry == slots_.end() || entry->second.last_sample_used < first_changed) return;
  cancelled = entry->second.workspace;
  cancelled->stop.request_stop();
  slots_.erase(entry);
}

void Measurer::Stop() {
  const MutexLock lock(mutex_);
  stopped_ = true;
  for (const auto& [id, slot] : slots_) slot.workspace->stop.request_stop();
}

Measurer::Slot* Measurer::SlotOfLocked(int station_id, const Workspace& workspace) {
  const auto entry = slots_.find(station_id);
  return entry != slots_.end() && entry->second.workspace.get() == &workspace ? &entry->second
                                                                              : nullptr;
}

void Measurer::EvictLocked(size_t cache_bytes) {
  std::vector<std::pair<uint64_t, int>> idle;
  size_t bytes = 0;
  for (const auto& [id, slot] : slots_) {
    if (slot.busy) continue;
    idle.emplace_back(slot.idle_since, id);
    bytes += slot.bytes;
  }
  if (bytes <= cache_bytes) return;
  std::ranges::sort(idle);
  for (auto oldest = idle.begin(); bytes > cache_bytes; ++oldest) {
    bytes -= slots_.extract(oldest->second).mapped().bytes;
  }
}

}  // namespace forewarn
