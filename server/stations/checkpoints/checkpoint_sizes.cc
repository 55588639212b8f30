#include "server/stations/checkpoints/checkpoint_sizes.h"

#include <algorithm>
#include <utility>

#include "proto/limits.h"
#include "proto/settings.h"
#include "server/measure/extension.h"
#include "server/measure/measure.h"

namespace forewarn {
namespace {

// Up to here all checkpoints together take seconds, and each is worth a verdict: these are the
// early warnings.
constexpr int kLargestInOrder = 1000;

}  // namespace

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

int CheckpointSizes::NextForVerdict(int sample_count, std::span<const int> measured,
                                    bool in_order) const {
  const int newest = Newest(sample_count);
  if (std::ranges::binary_search(measured, newest)) return 0;
  if (!in_order) return newest;
  return FirstMissing(measured.empty() ? 0 : measured.back(), newest, measured).value_or(newest);
}

int CheckpointSizes::NextForHistory(std::span<const int> measured) const {
  return measured.empty() ? 0 : FirstMissing(0, measured.back(), measured).value_or(0);
}

std::optional<int> CheckpointSizes::FirstMissing(int above, int below,
                                                 std::span<const int> measured) const {
  int first = below;
  const auto consider = [&](int size) {
    if (size > above && !std::ranges::binary_search(measured, size)) first = std::min(first, size);
  };
  for (const int size : final_sizes_) {
    if (size > kCheckpointStep && size % kCheckpointStep != 0) consider(size);
  }
  for (int size = kCheckpointStep; size < first; size += kCheckpointStep) {
    if (IsNeverSkipped(size)) consider(size);
  }
  return first < below ? std::optional(first) : std::nullopt;
}

CheckpointSizes CheckpointPolicy::SizesOf(Sql& sql, int station_id) const {
  std::vector<int> final_sizes = {PlannedSamples(ReadSettings(sql, station_id))};
  const MutexLock lock(mutex_);
  if (const auto entry = awaited_sizes_.find(station_id); entry != awaited_sizes_.end()) {
    final_sizes.push_back(entry->second);
  }
  return CheckpointSizes(std::move(final_sizes), cover_every_sample_);
}

bool CheckpointPolicy::MeasuresInOrder(const StationRow& station) const {
  // A server that covers every sample works for one command, which prints the whole history. In
  // order, its table is built only once.
  return cover_every_sample_ || station.sample_count < kLargestInOrder + kCheckpointStep;
}

bool CheckpointPolicy::NoteWait(const StationRow& station) {
  if (!cover_every_sample_) return false;
  const MutexLock lock(mutex_);
  return std::exchange(awaited_sizes_[station.id], station.sample_count) != station.sample_count;
}

}  // namespace forewarn
