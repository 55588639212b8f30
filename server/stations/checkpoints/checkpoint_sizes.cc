#include "server/stations/checkpoints/checkpoint_sizes.h"

#include <algorithm>
#include <utility>

#include "proto/limits.h"
#include "proto/settings.h"
#include "server/measure/extension.h"
#include "server/measure/measure.h"

namespace forewarn {

bool CheckpointSizes::Contains(int size) const { return size > 0 && Newest(size) == size; }

int CheckpointSizes::Newest(int sample_count) const {
  int newest = sample_count / kCheckpointStep * kCheckpointStep;
  for (const int size : final_sizes_) {
    if (size >= kCheckpointStep && size <= sample_count) newest = std::max(newest, size);
  }
  return newest;
}

int CheckpointSizes::BaseOf(int size) const {
  return in_full_ || std::ranges::count(final_sizes_, size) > 0 ? size : BaseSize(size);
}

int CheckpointSizes::NextToMeasure(int sample_count, std::span<const int> measured) const {
  const int largest_measured = measured.empty() ? 0 : measured.back();
  const int newest = Newest(sample_count);
  int next = 0;
  const auto require = [&](int size) {
    if (size > 0 && size <= newest && !std::ranges::binary_search(measured, size)) {
      next = next == 0 ? size : std::min(next, size);
    }
  };
  require(newest);
  // A plan can be changed to end before checkpoints that are already measured.
  for (const int size : final_sizes_) {
    if (size > kCheckpointStep && size % kCheckpointStep != 0) require(size);
  }
  for (int step = largest_measured / kCheckpointStep + 1; step * kCheckpointStep < next; ++step) {
    if (IsNeverSkipped(step * kCheckpointStep)) require(step * kCheckpointStep);
  }
  return next;
}

CheckpointSizes CheckpointPolicy::SizesOf(Sql& sql, int station_id) const {
  std::vector<int> final_sizes = {PlannedSamples(ReadSettings(sql, station_id))};
  const MutexLock lock(mutex_);
  if (const auto entry = awaited_sizes_.find(station_id); entry != awaited_sizes_.end()) {
    final_sizes.push_back(entry->second);
  }
  return CheckpointSizes(std::move(final_sizes), cover_every_sample_);
}

bool CheckpointPolicy::NoteWait(const StationRow& station) {
  if (!cover_every_sample_) return false;
  const MutexLock lock(mutex_);
  return std::exchange(awaited_sizes_[station.id], station.sample_count) != station.sample_count;
}

}  // namespace forewarn
