#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "server/learners/fold.h"
#include "server/learners/learner.h"

// What the two challengers have in common.
namespace forewarn {

inline std::vector<uint8_t> LabelsOf(const Fold& fold, std::span<const Row> rows) {
  std::vector<uint8_t> labels(rows.size());
  std::ranges::transform(rows, labels.begin(), [&](Row row) { return fold.label(row); });
  return labels;
}

inline std::vector<float> ClassShares(std::span<const uint8_t> labels, size_t class_count) {
  std::vector<float> shares(class_count);
  for (const uint8_t label : labels) ++shares[label];
  for (float& share : shares) share /= labels.size();
  return shares;
}

// For scores in proportion to probabilities, row after row.
inline Predictions PublishScores(std::vector<float> scores, size_t class_count,
                                 const FitOptions& options) {
  Predictions predictions;
  for (size_t first = 0; first < scores.size(); first += class_count) {
    const std::span<float> row(&scores[first], class_count);
    predictions.classes.push_back(std::ranges::max_element(row) - row.begin());
    const float total = std::accumulate(row.begin(), row.end(), 0.0F);
    for (float& score : row) score /= total;
  }
  if (options.scores) predictions.scores = std::move(scores);
  return predictions;
}

}  // namespace forewarn
