#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/node_rows.h"
#include "server/learners/simd/histograms.h"

namespace forewarn {

// Bounds the entropy of each feature's best split from its histogram, so that most splits need no
// exact scan. It works in single precision, and the bounds allow for the rounding.
class SplitBounds {
 public:
  // Bounds for one feature. Unless the rows without a value are spread, `lower` and `upper` leave
  // them out.
  struct Bounds {
    // No split on the feature has less entropy than this.
    float lower;
    // Some split has less entropy than this. It is infinite if no split is known.
    float upper;
    // A lower bound on the entropy of the rows that are left out.
    float missing;
    bool spread;
    // Where the feature's blocks start in edge_bounds_.
    uint32_t first_block;
  };

  // The result, one entry for each feature, lasts until the next call. With `may_spread`, a feature
  // that many rows lack is bounded with those rows shared among the branches in proportion. That
  // takes longer, but such a feature's bounds would otherwise rule out little.
  std::span<const Bounds> Compute(const NodeRows& node, const Histograms& histograms,
                                  std::span<const Histograms::Feature> features, bool may_spread);

  // For a numeric feature, a mask of the edges whose cut may have less entropy than `to_beat`. With
  // kQuantiles, a bit stands for all the cuts in the bin that ends at the edge, both ends included.
  uint64_t EdgesBelow(const Bounds& bounds, uint32_t block_count, float to_beat) const;

 private:
  std::vector<Bounds> bounds_;
  // A lower bound for each edge of each numeric feature.
  std::vector<Lanes<float>> edge_bounds_;
};

}  // namespace forewarn
