#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/boosting/boosted_trees.h"
#include "server/learners/boosting/feature_bins.h"
#include "server/learners/simd/quad.h"

namespace forewarn {

// How one tree sees a feature. Its histogram has a cell for every 2^shift bins, and bin 0 alone is
// cell 0. Each tree moves the cells' edges, so few cells still reach every threshold in the end.
struct FeatureView {
  uint32_t CellOf(uint32_t bin) const { return bin == 0 ? 0 : 1 + ((bin - 1 + offset) >> shift); }

  uint32_t feature = 0;
  uint32_t bin_count = 0;
  uint32_t shift = 0;
  // Below 2^shift.
  uint32_t offset = 0;
  // A split takes a range of cells. A range starts afresh at each cell up to this one: 0 puts
  // missing numbers with the low ones, 1 with the high ones, and 255 takes each category alone.
  uint32_t last_start = 0;
};

// The rows that one tree is grown on.
struct GradientSample {
  // Places in the BinnedRows.
  std::vector<uint32_t> rows;
  // For each of those, three gradients and then the second derivative that they share.
  std::vector<Quad> derivatives;
};

// Grows a tree by always splitting the leaf that gains most (Ke et al. 2017). A leaf is worth the
// sum of its squared gradient sums over its weight. Keeps only buffers between calls.
class HistogramGrower {
 public:
  // `most_leaves` is from 2 to 256.
  std::vector<BinSplit> Grow(const BinnedRows& rows, const GradientSample& sample,
                             std::span<const FeatureView> views, size_t most_leaves);

 private:
  // Four features, which are summed and scanned together. Their cells alternate in a histogram.
  struct Group {
    size_t first_quad = 0;
    uint32_t feature_count = 0;
    uint32_t cell_count = 0;
    std::array<uint32_t, 4> last_starts = {};
  };

  struct Leaf {
    std::span<uint32_t> members;
    Quad* histogram = nullptr;
    // The best split.
    float gain = 0;
    uint32_t view = 0;
    uint32_t first_cell = 0;
    uint32_t last_cell = 0;
  };

  void LayOut(const BinnedRows& rows, const GradientSample& sample,
              std::span<const FeatureView> views);
  void FillHistogram(std::span<const Quad> derivatives, const Leaf& leaf) const;
  void FindBestSplit(Leaf& leaf) const;
  // Takes the members that the leaf's best split moves out of the leaf, and returns them.
  std::span<uint32_t> Partition(Leaf& leaf);

  std::vector<Group> groups_;
  size_t histogram_size_ = 0;
  std::vector<Quad> histograms_;
  // Group after group, each sampled row's four cells.
  std::vector<std::array<uint8_t, 4>> cells_;
  // Places in the sample, leaf by leaf.
  std::vector<uint32_t> members_;
  std::vector<uint32_t> moved_;
  std::vector<Leaf> leaves_;
};

}  // namespace forewarn
