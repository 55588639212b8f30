#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/fold.h"
#include "server/learners/node_rows.h"

namespace forewarn {

// One vector's worth of values; a processor with narrower vectors uses only the first few.
template <typename T>
struct alignas(64) Lanes : std::array<T, kMostLanes> {};

// Counts a node's rows against many thresholds at once, without sorting them.
//
// A probe is a vector of limits on one feature's codes. For each class and limit it counts the
// weight of the rows below the limit, which takes one comparison and one addition per row. Rows
// without a value are below every limit, and a feature's very first limit is 0, so it counts just
// those.
class Probes {
 public:
  struct Feature {
    ProbeLayout layout;
    bool numeric;
    bool has_missing;
    uint32_t probe_count;
    // Probe after probe.
    const int32_t* limits;
    // For each probe in turn, each node class's weights, in units of 2^shift().
    const Lanes<int32_t>* counts;
  };

  // The fold must outlive its use.
  void SetFold(const Fold& fold);

  // The result, one entry for each feature listed, lasts until the next call.
  std::span<const Feature> Count(const NodeRows& node, std::span<const uint32_t> features);

  // The exact weight of a node class's rows below a lane's limit.
  Weight Below(const Feature& feature, size_t lane, size_t node_class) const {
    return Weight{feature.counts[(lane >> lane_bits_) * class_count_ + node_class]
                                [lane & (lanes() - 1)]}
           << shift_;
  }

  size_t lanes() const { return size_t{1} << lane_bits_; }
  size_t most_probes() const { return kMostFeatureLanes >> lane_bits_; }
  int shift() const { return shift_; }
  // False if the units are too coarse for the rows' weights, which then round down.
  bool exact() const { return exact_; }

  // A probe as the counting loop sees it.
  struct Job {
    const uint32_t* codes;
    const int32_t* limits;
  };

 private:
  const ProbeGrids* grids_ = nullptr;
  int lane_bits_ = 0;

  size_t class_count_ = 0;
  int shift_ = 0;
  bool exact_ = true;
  std::vector<Feature> features_;
  std::vector<Job> jobs_;
  std::vector<int32_t> row_limits_;
  std::vector<Lanes<int32_t>> counts_;
};

}  // namespace forewarn
