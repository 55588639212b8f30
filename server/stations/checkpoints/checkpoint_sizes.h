#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "common/mutex.h"
#include "proto/limits.h"
#include "storage/stations.h"

namespace forewarn {

// The numbers of samples at which one station has a checkpoint: each multiple of kCheckpointStep,
// and each of its final sizes, such as the end of its plan.
class CheckpointSizes {
 public:
  // With `in_full`, no checkpoint extends another.
  CheckpointSizes(std::vector<int> final_sizes, bool in_full)
      : final_sizes_(std::move(final_sizes)), in_full_(in_full) {}

  bool Contains(int size) const;

  // The largest that this many samples allow; 0 if there is none.
  int Newest(int sample_count) const;

  // The size of the measurement that this one extends. It is its own for a final size, which uses
  // every label.
  int BaseOf(int size) const;

  // The next to measure on the way to a current verdict; 0 if the newest is measured. That is the
  // newest itself, or `in_order` the first after the measured ones that is not skipped. `measured`
  // is ascending.
  int NextForVerdict(int sample_count, std::span<const int> measured, bool in_order) const;

  // The smallest that is missing below the largest measured one; 0 if there is none.
  int NextForHistory(std::span<const int> measured) const;

 private:
  // The smallest unmeasured size between the two that a server which is behind does not skip.
  std::optional<int> FirstMissing(int above, int below, std::span<const int> measured) const;

  std::vector<int> final_sizes_;
  bool in_full_;
};

// Decides each station's checkpoint sizes. Thread-safe.
class CheckpointPolicy {
 public:
  // See ServerOptions for the argument.
  explicit CheckpointPolicy(bool cover_every_sample) : cover_every_sample_(cover_every_sample) {}

  CheckpointSizes SizesOf(Sql& sql, int station_id) const;

  // Whether the station's checkpoints are made from the smallest up, each with its own verdict.
  // Otherwise the newest comes first and the history afterwards.
  bool MeasuresInOrder(const StationRow& station) const;

  // A station stores a list with each of its checkpoints, while a file is judged only once.
  int MostSuspects() const { return cover_every_sample_ ? kMaxSamples : 2000; }

  // Notes that a caller waits for the checkpoints of the station's present samples. True if that
  // has changed its sizes.
  bool NoteWait(const StationRow& station);

 private:
  const bool cover_every_sample_;

  mutable Mutex mutex_;
  // By station ID, the number of samples at its last wait.
  std::unordered_map<int, int> awaited_sizes_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forewarn
