#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

#include "server/learners/boosting/feature_bins.h"
#include "server/learners/learner.h"
#include "server/learners/simd/quad.h"

namespace forewarn {

// Moves those rows of a leaf whose bin is in a range to a new leaf.
struct BinSplit {
  uint32_t feature = 0;
  uint8_t leaf = 0;
  uint8_t first_bin = 0;
  uint8_t last_bin = 0;
};

// One tree for all classes.
struct BoostedTree {
  // All rows start in leaf 0, and split i makes leaf i + 1.
  std::vector<BinSplit> splits;
  // Leaf after leaf, a value for each class, padded to whole quads.
  std::vector<Quad> values;
};

// A trained model. A class's probability is in proportion to its prior times 2 to the power of the
// sum of its values in the row's leaves.
struct BoostedTrees : Model {
  Predictions Predict(TestRows test, const FitOptions& options) const override;
  size_t MemoryBytes() const override;

  size_t quads_per_leaf() const { return (priors.size() + 3) / 4; }

  std::vector<FeatureBins> bins;
  std::vector<float> priors;
  std::vector<BoostedTree> trees;
};

// Replaces `leaves` with each row's leaf.
void FindLeaves(std::span<const BinSplit> splits, const BinnedRows& rows,
                std::vector<uint8_t>& leaves);

// Scores in proportion to each class's probability, row after row.
std::vector<float> ScoreRows(const BoostedTrees& model, std::span<const Column> features,
                             std::span<const Row> rows, const std::stop_token& stop);

}  // namespace forewarn
