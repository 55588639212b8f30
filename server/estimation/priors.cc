#include "server/estimation/priors.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace forewarn {

std::vector<float> PriorWeights(const Table& table, std::span<const Row> train, float correction) {
  if (correction == 0) return {};
  // A class that only the picks have must keep a chance.
  std::vector<double> fair(table.class_count(), 1);
  std::vector<double> all(table.class_count(), 1);
  for (const Row row : train) {
    fair[table.labels().codes()[row]] += !table.is_picked(row);
    ++all[table.labels().codes()[row]];
  }
  std::vector<float> weights(all.size());
  for (size_t label = 0; label < all.size(); ++label) {
    weights[label] = std::pow(fair[label] / all[label], double{correction});
  }
  return weights;
}

void ApplyPriorWeights(std::span<const float> weights, Predictions& predictions) {
  for (size_t i = 0; !weights.empty() && i < predictions.classes.size(); ++i) {
    const auto scores = std::span(predictions.scores).subspan(i * weights.size(), weights.size());
    std::ranges::transform(scores, weights, scores.begin(), std::multiplies());
    const float total = std::accumulate(scores.begin(), scores.end(), 0.0F);
    for (float& score : scores) score /= total;
    predictions.classes[i] = std::ranges::max_element(scores) - scores.begin();
  }
}

}  // namespace forewarn
