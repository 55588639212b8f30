#include "server/stations/checkpoints/measurer.h"

#include <algorithm>
#include <climits>
#include <optional>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "server/measure/extension.h"
#include "server/measure/measure.h"
#include "server/stations/checkpoints/station_table.h"
#include "storage/checkpoints.h"
#include "storage/database.h"
#include "storage/sample_changes.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

void LimitSuspects(int most, v1::Evidence& evidence) {
  if (evidence.review().suspects_size() <= most) return;
  auto& suspects = *evidence.mutable_review()->mutable_suspects();
  suspects.erase(suspects.begin() + most, suspects.end());
}

}  // namespace

// One measurement to make, of the first `size` samples.
struct Measurer::Task {
  int size = 0;
  int features = 0;
  // What CheckpointSizes::BaseOf gave.
  int base_size = 0;
  // The measurement to extend, if there is one.
  std::optional<v1::Measurement> base;
  int revision = 0;
  int last_change = 0;
  int most_suspects = 0;
  v1::Settings settings;
  MemoryBudget::Allowance memory;

  Subsample rows() const { return {size, features}; }
};

// A station's table, with the memory reserved for measuring it and the means to cancel that.
struct Measurer::Workspace {
  absl::StatusOr<v1::Measurement> Run(Database& database, int threads);

  // These three need no lock, because only the thread that works for a busy slot uses them. The
  // reservation is declared first so that it outlasts the table.
  MemoryBudget::Reservation reservation;
  std::optional<StationTable> samples;
  Task task;

  std::stop_source stop;
};

absl::StatusOr<v1::Measurement> Measurer::Workspace::Run(Database& database, int threads) {
  try {
    const Effort effort = {std::min(threads, task.memory.threads), stop.get_token()};
    FOREWARN_RETURN_IF_ERROR(samples->GrowTo(database, task.rows(), task.last_change, effort.stop));
    std::optional<v1::Measurement> measurement;
    if (task.base) {
      FOREWARN_ASSIGN_OR_RETURN(measurement,
                                Extend(*task.base, samples->table(), task.settings, effort));
    }
    if (!measurement) {
      FOREWARN_ASSIGN_OR_RETURN(measurement, Measure(samples->table(), task.settings, effort));
    }
    FOREWARN_ASSIGN_OR_RETURN(const Corrections corrections,
                              samples->ReadCorrections(database, task.last_change));
    FOREWARN_RETURN_IF_ERROR(
        AddCorrectionEffect(samples->table(), corrections, task.settings, effort, *measurement));
    LimitSuspects(task.most_suspects, *measurement->mutable_evidence());
    task.rows().Scale(*measurement);
    return *std::move(measurement);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the server lacks the memory to measure ", task.size, " samples"));
  } catch (const std::exception& error) {
    return absl::InternalError(absl::StrCat("measuring ", task.size, " samples: ", error.what()));
  }
}

absl::StatusOr<Measurer::Finished> Measurer::StoreFinished(int station_id) {
  MutexLock lock(mutex_);
  const auto entry = slots_.find(station_id);
  if (entry == slots_.end() || entry->second.finished == nullptr) return Finished{};
  const std::shared_ptr<Workspace> workspace = entry->second.workspace;
  const auto finished = entry->second.finished;
  lock.Unlock();

  const absl::StatusOr<v1::Measurement>& measurement = *finished;
  const Task& task = workspace->task;
  Finished result;
  bool valid = false;
  // If this fails, the measurement is kept for the next try.
  FOREWARN_RETURN_IF_ERROR(database_.Write([&](Sql& sql) {
    {
      // Changes invalidate work as they commit, so inside a write none can still be on its way.
      const MutexLock checking(mutex_);
      const Slot* slot = SlotOfLocked(station_id, *workspace);
      if (slot == nullptr || workspace->stop.stop_requested()) return absl::OkStatus();
      valid = !slot->outdated;
    }
    // A new plan cancels nothing, but may have left no such checkpoint at this size.
    const CheckpointSizes sizes = policy_.SizesOf(sql, station_id);
    if (!measurement.ok() || !sizes.Contains(task.size) ||
        sizes.BaseOf(task.size) != task.base_size) {
      return absl::OkStatus();
    }
    if (!valid) result.outdated = {*measurement, task.revision, task.settings};
    // A retraction can make a checkpoint of the history the newest, which is then measured twice.
    result.stored = valid && !std::ranges::binary_search(MeasuredSizes(sql, station_id), task.size);
    if (result.stored) InsertMeasurement(sql, station_id, *measurement);
    return absl::OkStatus();
  }));
  if (valid && !measurement.ok()) {
    Cancel(station_id);
    return measurement.status();
  }
  workspace->reservation.reset();
  lock.Lock();
  if (Slot* slot = SlotOfLocked(station_id, *workspace)) {
    interrupted_.erase(station_id);
    slot->finished = nullptr;
    slot->busy = false;
    if (slot->outdated) slots_.erase(station_id);
  }
  return result;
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
  const bool interrupted = interrupted_.contains(station_id);
  lock.Unlock();

  const absl::Status found = FindNextTask(station_id, *workspace, interrupted, scheduler.threads());
  const Task& task = workspace->task;
  // A finished history has no more use for its table.
  if (!found.ok() || !workspace->samples || (task.size == 0 && purpose_ == Purpose::kHistory)) {
    Cancel(station_id);
    FOREWARN_RETURN_IF_ERROR(found);
    return false;
  }
  const Table& table = workspace->samples->table();
  const size_t bytes = task.size == 0 ? table.MemoryBytes() : 0;
  const size_t cache_bytes = task.size == 0 ? memory_.TableBytes() : 0;

  lock.Lock();
  Slot* slot = SlotOfLocked(station_id, *workspace);
  // Whoever cancelled the work has woken the station again.
  if (slot == nullptr) return task.size != 0;
  slot->last_sample_used = std::max(task.size, workspace->samples->samples_read());
  if (task.size == 0) {
    slot->busy = false;
    slot->bytes = bytes;
    slot->idle_since = ++clock_;
    EvictLocked(cache_bytes);
    return false;
  }
  lock.Unlock();
  const std::weak_ptr<Workspace> weak = workspace;
  workspace->reservation = memory_.Reserve(task.memory, [this, &scheduler, station_id, weak] {
    const std::shared_ptr<Workspace> granted = weak.lock();
    // Once all work is stopped, the scheduler may be gone.
    if (granted == nullptr || granted->stop.stop_requested()) return;
    // The queue holds only a weak pointer, so that cancelled work frees its memory at once.
    const auto work = [this, station_id, weak](int threads) {
      const std::shared_ptr<Workspace> running = weak.lock();
      if (running == nullptr || running->stop.stop_requested()) return;
      auto result =
          std::make_shared<absl::StatusOr<v1::Measurement>>(running->Run(database_, threads));
      const MutexLock finishing(mutex_);
      if (Slot* owner = SlotOfLocked(station_id, *running)) owner->finished = std::move(result);
    };
    scheduler.Compute(station_id, granted->task.rows().size(), granted->task.features, work,
                      purpose_);
  });
  return true;
}

absl::Status Measurer::FindNextTask(int station_id, Workspace& workspace, bool interrupted,
                                    int threads) {
  Task& task = workspace.task = {};
  return database_.Read([&](Sql& sql) -> absl::Status {
    const std::optional<StationRow> station = FindStation(sql, station_id);
    if (!station) return absl::OkStatus();
    const auto allow = [&](const Subsample& rows) {
      return memory_.Allow(Footprint::OfCheckpoint(Shape::Of(sql, *station, rows.size())), threads);
    };
    const CheckpointSizes sizes = policy_.SizesOf(sql, station_id);
    const std::vector<int> measured = MeasuredSizes(sql, station_id);
    const std::vector<v1::Feature> features = ReadFeatures(sql, station_id);
    task.features = features.size();
    if (purpose_ == Purpose::kHistory) {
      task.size = sizes.NextForHistory(measured);
    } else {
      // A station too large for the memory still gets the verdicts of the checkpoints that fit.
      const Subsample newest(sizes.Newest(station->sample_count), task.features);
      const bool in_order =
          (policy_.MeasuresInOrder(*station) && !interrupted) || !allow(newest).ok();
      task.size = sizes.NextForVerdict(station->sample_count, measured, in_order);
    }
    if (task.size == 0) return absl::OkStatus();
    task.revision = station->revision;
    task.most_suspects = policy_.MostSuspects();
    task.last_change = LastSampleChange(sql, station_id);
    task.settings = ReadSettings(sql, station_id);
    task.base_size = sizes.BaseOf(task.size);
    if (task.base_size < task.size && task.rows().has_all()) {
      if (std::ranges::binary_search(measured, task.base_size)) {
        task.base = ReadMeasurement(sql, station_id, task.base_size);
      } else {
        task.size = task.base_size;
      }
    }
    FOREWARN_ASSIGN_OR_RETURN(task.memory, allow(task.rows()));
    // A station that waits for memory must hold none meanwhile.
    if (!workspace.samples || task.memory.waits || !workspace.samples->CanGrowTo(task.rows())) {
      workspace.samples.emplace(*station, features, task.settings);
    }
    return absl::OkStatus();
  });
}

bool Measurer::IsBusy(int station_id) {
  const MutexLock lock(mutex_);
  const auto entry = slots_.find(station_id);
  return entry != slots_.end() && entry->second.busy;
}

void Measurer::Invalidate(int station_id, int first_changed) {
  std::shared_ptr<Workspace> cancelled;
  const MutexLock lock(mutex_);
  const auto entry = slots_.find(station_id);
  if (entry == slots_.end() || entry->second.last_sample_used < first_changed) return;
  Slot& slot = entry->second;
  if (slot.busy && purpose_ == Purpose::kVerdict && !interrupted_.insert(station_id).second) {
    slot.outdated = true;
  } else {
    cancelled = CancelLocked(station_id);
  }
}

void Measurer::Cancel(int station_id) {
  std::shared_ptr<Workspace> cancelled;
  const MutexLock lock(mutex_);
  interrupted_.erase(station_id);
  cancelled = CancelLocked(station_id);
}

std::shared_ptr<Measurer::Workspace> Measurer::CancelLocked(int station_id) {
  const auto entry = slots_.extract(station_id);
  if (entry.empty()) return nullptr;
  entry.mapped().workspace->stop.request_stop();
  return entry.mapped().workspace;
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
