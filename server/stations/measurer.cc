#include "server/stations/measurer.h"

#include <algorithm>
#include <climits>
#include <optional>

#include "absl/strings/str_cat.h"
#include "proto/limits.h"
#include "proto/rules.h"
#include "proto/status_macros.h"
#include "server/forecast/measure.h"
#include "server/stations/memory.h"
#include "server/stations/scheduler.h"
#include "server/stations/standing.h"
#include "storage/checkpoints.h"
#include "storage/database.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

static_assert(kMaxLabels <= kMaxClasses);

// Samples are read in pieces of about this size, so that no snapshot lasts long and the messages
// never outweigh the table.
constexpr size_t kLoadBytes = 16 << 20;

// 0 if all are stored.
int NextSize(int sample_count, int largest_measured) {
  const int due = DueSize(sample_count);
  for (int size = largest_measured + kCheckpointStep; size <= due; size += kCheckpointStep) {
    if (size == due || IsNeverSkipped(size)) return size;
  }
  return 0;
}

}  // namespace

struct Measurer::Workspace {
  absl::Status Load(Database& database, int station_id, int size);
  absl::StatusOr<v1::Measurement> Run(Database& database, int station_id, int size,
                                      const v1::Settings& settings, int threads);

  // Only whoever set `busy` touches these three.
  std::optional<Table> table;
  Columns columns;
  int next_position = 0;

  std::stop_source stop;
  bool busy = false;
  // The last sample that the table or the work under way may rest on.
  int reach = 0;
  std::optional<absl::StatusOr<v1::Measurement>> finished;
  size_t bytes = 0;
  uint64_t last_used = 0;
};

absl::Status Measurer::Workspace::Load(Database& database, int station_id, int size) {
  while (static_cast<int>(table->row_count()) < size) {
    const size_t wanted = size - table->row_count();
    std::vector<v1::Sample> samples;
    size_t loaded_bytes = 0;
    FOREWARN_RETURN_IF_ERROR(database.Read([&](Sql& sql) {
      ScanSamples(sql, station_id, next_position, [&](v1::StoredSample& stored) {
        next_position = stored.position() + 1;
        if (stored.retracted()) return true;
        loaded_bytes += sizeof(v1::Sample) + stored.ByteSizeLong() +
                        stored.sample().categories_size() * sizeof(std::string);
        samples.push_back(std::move(*stored.mutable_sample()));
        return samples.size() < wanted && loaded_bytes < kLoadBytes;
      });
      return absl::OkStatus();
    }));
    for (const v1::Sample& sample : samples) {
      // SQLite's own check does not look inside a row.
      if (!CheckSample(columns, sample).ok()) {
        return absl::DataLossError(absl::StrCat("sample ", Quoted(sample.id()),
                                                " is damaged; replace it with a correction"));
      }
    }
    table->Append(samples);
    if (samples.empty() || table->class_count() > kMaxClasses || stop.stop_requested()) {
      return absl::AbortedError("the samples changed while they were read");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Measurement> Measurer::Workspace::Run(Database& database, int station_id,
                                                         int size, const v1::Settings& settings,
                                                         int threads) {
  try {
    FOREWARN_RETURN_IF_ERROR(Load(database, station_id, size));
    return Measure(*table, settings, {.threads = threads, .stop = stop.get_token()});
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the server lacks the memory to measure ", size, " samples"));
  } catch (const std::exception& error) {
    return absl::InternalError(absl::StrCat("measuring ", size, " samples: ", error.what()));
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
    // Within a write, every change so far has had its turn to cancel the work.
    stored = measurement.ok() && !workspace->stop.stop_requested();
    if (stored) InsertMeasurement(sql, station_id, *measurement);
    return absl::OkStatus();
  }));
  if (!measurement.ok() && !workspace->stop.stop_requested()) {
    Invalidate(station_id, 0);
    return measurement.status();
  }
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
  // Until the plan is known, any change may concern it.
  workspace->reach = INT_MAX;
  lock.unlock();

  int size = 0;
  v1::Settings settings;
  const absl::Status planned = database_.Read([&](Sql& sql) {
    const std::optional<StationRow> station = FindStation(sql, station_id);
    if (!station) return absl::OkStatus();
    const std::vector<int> measured = MeasuredSizes(sql, station_id);
    size = NextSize(station->sample_count, measured.empty() ? 0 : measured.back());
    if (size == 0) return absl::OkStatus();
    settings = ReadSettings(sql, station_id);
    if (!workspace->table || static_cast<int>(workspace->table->row_count()) > size) {
      const std::vector<v1::Feature> features = ReadFeatures(sql, station_id);
      workspace->table.emplace(features);
      workspace->columns = Columns::Of(features);
      workspace->next_position = station->baseline_position;
    }
    return CheckFitsInMemory(size, static_cast<int>(workspace->table->features().size()));
  });
  if (!planned.ok() || !workspace->table) {
    Invalidate(station_id, 0);
    FOREWARN_RETURN_IF_ERROR(planned);
    return false;
  }
  const size_t bytes = size == 0 ? workspace->table->MemoryBytes() : 0;

  lock.lock();
  workspace->reach = std::max<int>(size, workspace->table->row_count());
  if (size == 0) {
    workspace->busy = false;
    workspace->bytes = bytes;
    workspace->last_used = ++clock_;
    EvictLocked();
    return false;
  }
  lock.unlock();
  scheduler.Compute(station_id, size, static_cast<int>(workspace->table->features().size()),
                    [this, workspace, station_id, size, settings](int threads) {
                      if (workspace->stop.stop_requested()) return;
                      auto result = workspace->Run(database_, station_id, size, settings, threads);
                      const std::lock_guard finishing(mutex_);
                      workspace->finished = std::move(result);
                    });
  return true;
}

void Measurer::Invalidate(int station_id, int first_changed) {
  const std::lock_guard lock(mutex_);
  const auto entry = workspaces_.find(station_id);
  if (entry == workspaces_.end() || entry->second->reach < first_changed) return;
  entry->second->stop.request_stop();
  workspaces_.erase(entry);
}

void Measurer::Stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  for (const auto& [id, workspace] : workspaces_) workspace->stop.request_stop();
}

void Measurer::EvictLocked() {
  std::vector<std::pair<uint64_t, int>> idle;
  size_t bytes = 0;
  for (const auto& [id, workspace] : workspaces_) {
    if (workspace->busy) continue;
    idle.emplace_back(workspace->last_used, id);
    bytes += workspace->bytes;
  }
  if (bytes <= cache_bytes_) return;
  std::ranges::sort(idle);
  for (auto oldest = idle.begin(); bytes > cache_bytes_; ++oldest) {
    bytes -= workspaces_.extract(oldest->second).mapped()->bytes;
  }
}

}  // namespace forewarn
