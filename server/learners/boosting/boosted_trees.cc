#include "server/learners/boosting/boosted_trees.h"

#include <algorithm>

#include "server/learners/model_scores.h"
#include "server/learners/simd/panel_math.h"

namespace forewarn {
namespace {

void AppendScores(const BoostedTrees& model, const BinnedRows& rows, std::vector<float>& scores) {
  const size_t quads = model.quads_per_leaf();
  std::vector<Quad> sums(rows.row_count() * quads);
  std::vector<uint8_t> leaves;
  for (const BoostedTree& tree : model.trees) {
    FindLeaves(tree.splits, rows, leaves);
    for (size_t q = 0; q < quads; ++q) {
      for (size_t i = 0; i < leaves.size(); ++i) {
        sums[i * quads + q] += tree.values[leaves[i] * quads + q];
      }
    }
  }
  std::vector<float> powers(4 * quads);
  for (size_t i = 0; i < rows.row_count(); ++i) {
    for (size_t c = 0; c < powers.size(); ++c) powers[c] = sums[i * quads + c / 4][c % 4];
    const float highest = std::ranges::max(powers);
    for (float& power : powers) power = highest - power;
    RaiseHalfTo(powers.data(), powers.size());
    for (size_t c = 0; c < model.priors.size(); ++c) scores.push_back(model.priors[c] * powers[c]);
  }
}

}  // namespace

// Testing every row at every split is vectorised, and so beats walking each row down the tree.
void FindLeaves(std::span<const BinSplit> splits, const BinnedRows& rows,
                std::vector<uint8_t>& leaves) {
  const size_t count = rows.row_count();
  leaves.assign(count, 0);
  uint8_t* const leaf = leaves.data();
  uint8_t new_leaf = 0;
  for (const BinSplit split : splits) {
    ++new_leaf;
    const uint8_t* const bins = rows.of(split.feature);
    const uint8_t span = split.last_bin - split.first_bin;
    for (size_t i = 0; i < count; ++i) {
      const bool in_range = static_cast<uint8_t>(bins[i] - split.first_bin) <= span;
      const bool in_leaf = leaf[i] == split.leaf;
      leaf[i] = (in_range & in_leaf) != 0 ? new_leaf : leaf[i];
    }
  }
}

std::vector<float> ScoreRows(const BoostedTrees& model, std::span<const Column> features,
                             std::span<const Row> rows, const std::stop_token& stop) {
  // A batch's bins and sums stay in the cache while all trees pass over them.
  constexpr size_t kBatchRows = 1024;
  std::vector<float> scores;
  scores.reserve(rows.size() * model.priors.size());
  for (size_t first = 0; first < rows.size() && !stop.stop_requested(); first += kBatchRows) {
    const auto batch = rows.subspan(first, std::min(kBatchRows, rows.size() - first));
    AppendScores(model, BinnedRows(model.bins, features, batch), scores);
  }
  scores.resize(rows.size() * model.priors.size(), 1);
  return scores;
}

Predictions BoostedTrees::Predict(TestRows test, const FitOptions& options) const {
  return PublishScores(ScoreRows(*this, test.features, test.rows, options.stop), priors.size(),
                       options);
}

size_t BoostedTrees::MemoryBytes() const {
  size_t bytes = BytesOf(bins) + BytesOf(trees);
  for (const FeatureBins& feature : bins) bytes += BytesOf(feature.thresholds);
  for (const BoostedTree& tree : trees) bytes += BytesOf(tree.splits) + BytesOf(tree.values);
  return bytes;
}

}  // namespace forewarn
