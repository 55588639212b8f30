// Which samples are measured when there are too many for a timely verdict.

#pragma once

#include <algorithm>
#include <cstdint>

#include "common/random.h"
#include "forewarn/v1/measurement.pb.h"

namespace forewarn {

// One sample at random from each of equal runs. It keeps the line's order, and unlike every k-th
// sample it cannot fall in step with a mould's cavities.
class Subsample {
 public:
  Subsample(int sample_count, int feature_count)
      : sample_count_(sample_count),
        size_(std::min({sample_count, kMostRows, kMostValues / std::max(feature_count, 1)})) {}

  int size() const { return size_; }
  bool has_all() const { return size_ == sample_count_; }

  // The place among all the samples of one of its rows.
  int PlaceOf(int64_t row) const {
    const int64_t first = row * sample_count_ / size_;
    const int64_t end = (row + 1) * sample_count_ / size_;
    return first + DeriveSeed(0, row) % (end - first);
  }

  // Makes a measurement of its rows stand for all the samples.
  void Scale(v1::Measurement& measurement) const {
    if (has_all()) return;
    measurement.set_subsample_size(size_);
    measurement.set_sample_count(sample_count_);
    v1::Drift& drift = *measurement.mutable_evidence()->mutable_drift();
    drift.set_latest_sample_count(int64_t{drift.latest_sample_count()} * sample_count_ / size_);
  }

 private:
  // A checkpoint of this size takes minutes at most.
  static constexpr int kMostRows = 100'000;
  static constexpr int kMostValues = 25'000'000;

  int sample_count_;
  int size_;
};

}  // namespace forewarn
