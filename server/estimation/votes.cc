#include "server/estimation/votes.h"

#include <algorithm>
#include <numeric>

namespace forewarn {

Votes::Votes(const Table& table, std::span<const Split> splits, const Trials& trials)
    : labels_(table.labels().codes()),
      class_count_(table.class_count()),
      counts_(labels_.size() * class_count_) {
  for (size_t split = 0; split < trials.size(); ++split) {
    const std::vector<Row>& test = splits[split].test;
    for (size_t i = 0; i < test.size(); ++i) {
      ++counts_[size_t{test[i]} * class_count_ + trials[split].classes[i]];
    }
  }
}

// With the correction for a finite number of votes, the variance is half the chance that two
// different votes disagree. The bias is the rest of the error.
Decomposition Votes::Decompose(std::span<const double> weights) const {
  Decomposition sums;
  double rows = 0;
  for (Row row = 0; row < labels_.size(); ++row) {
    const std::span<const uint16_t> votes = of(row);
    const double total = std::accumulate(votes.begin(), votes.end(), 0);
    if (total == 0) continue;
    const double weight = weights.empty() ? 1 : weights[row];
    rows += weight;
    const double squares = std::inner_product(votes.begin(), votes.end(), votes.begin(), 0.0);
    const double disagreements = (total * total - squares) / 2;
    const double wrong = total - votes[labels_[row]];
    const double pairs = total * (total - 1);
    sums.error += weight * wrong / total;
    sums.uncorrected_variance += weight * disagreements / (total * total);
    sums.variance += total > 1 ? weight * disagreements / pairs : 0;
    sums.bias += weight * (total > 1 ? (wrong * (total - 1) - disagreements) / pairs : wrong);

    const uint16_t most = std::ranges::max(votes);
    const auto modes = static_cast<double>(std::ranges::count(votes, most));
    const double wrong_modes = modes - (votes[labels_[row]] == most);
    const double for_mode = most * wrong_modes / modes;
    sums.webb_bias += weight * for_mode / total;
    sums.webb_variance += weight * (wrong - for_mode) / total;
  }
  if (rows == 0) return sums;
  return {sums.error / rows,     sums.bias / rows,
          sums.variance / rows,  sums.uncorrected_variance / rows,
          sums.webb_bias / rows, sums.webb_variance / rows};
}

}  // namespace forewarn
