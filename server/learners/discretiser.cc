#include "server/learners/discretiser.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "absl/container/inlined_vector.h"
#include "server/learners/thresholds.h"

namespace forewarn {
namespace {

using WeightList = absl::InlinedVector<Weight, 32>;

double ClassesPresent(std::span<const Weight> weights) {
  return static_cast<double>(std::ranges::count_if(weights, [](Weight each) { return each > 0; }));
}

}  // namespace

Discretisation Discretiser::Fit(const Fold& fold, uint32_t feature) {
  fold_ = &fold;
  column_ = &fold.features()[feature];
  if (!column_->numeric()) return {feature, column_->cardinality(), {}};
  std::optional<std::vector<IntervalCut>>& cuts = fold.interval_cuts(feature);
  if (!cuts) FindCuts(feature, cuts.emplace());
  std::vector<double> thresholds;
  for (const IntervalCut& cut : *cuts) {
    if (cut.pays_for_rows || cost_ == CutCost::kDistinctValues) thresholds.push_back(cut.threshold);
  }
  return {feature, static_cast<uint32_t>(thresholds.size() + 1), std::move(thresholds)};
}

// The cost decides only whether a cut is made, not where, so one search serves both.
void Discretiser::FindCuts(uint32_t feature, std::vector<IntervalCut>& cuts) {
  const Fold& fold = *fold_;
  const std::span<const Row> sorted = fold.SortedTrain(feature);
  WeightList class_weights(fold.class_count());
  entries_.resize(sorted.size());
  for (size_t i = 0; i < sorted.size(); ++i) {
    entries_[i] = {kOneRow, column_->codes()[sorted[i]] << 8 | fold.label(sorted[i])};
    class_weights[fold.label(sorted[i])] += kOneRow;
  }
  Divide(entries_, class_weights, /*pays_for_rows=*/true, cuts);
}

void Discretiser::Divide(std::span<const Entry> sorted, std::span<const Weight> class_weights,
                         bool pays_for_rows, std::vector<IntervalCut>& cuts) {
  const double classes = ClassesPresent(class_weights);
  if (classes < 2) return;
  const EntropyTable& table = fold_->entropy();
  const auto rows = static_cast<double>(sorted.size());
  WeightList left_weights(class_weights.size());
  const Cut cut = scanner_.Find(table, {sorted, class_weights, left_weights.data(),
                                        EveryCut(sorted), kNoise * rows, /*whole=*/true});
  if (cut.left_count == 0) return;

  const std::span<const Entry> left = sorted.first(cut.left_count);
  const std::span<const Entry> right = sorted.subspan(cut.left_count);
  for (const Entry entry : left) left_weights[entry.label()] += kOneRow;
  WeightList right_weights(class_weights.size());
  std::ranges::transform(class_weights, left_weights, right_weights.begin(), std::minus());

  const auto class_bits = [&](std::span<const Weight> weights, size_t size) {
    return ClassesPresent(weights) * table.Entropy(weights) / static_cast<double>(size);
  };
  const double gain = table.Entropy(class_weights) - cut.entropy;
  const double class_cost = class_bits(left_weights, left.size()) +
                            class_bits(right_weights, right.size()) -
                            class_bits(class_weights, sorted.size());
  const auto pays = [&](double choices) {
    const double cost = std::log2(choices * (std::pow(3, classes) - 2)) + class_cost;
    return gain > std::max(cost, kNoise * rows);
  };
  if (!pays(rows - 1)) {
    if (!pays(CountCuts(sorted, EveryCut(sorted)))) return;
    pays_for_rows = false;
  }

  Divide(left, left_weights, pays_for_rows, cuts);
  cuts.push_back({Midpoint(*column_, left.back().code(), right.front().code(), MidpointGoes::kLeft),
                  pays_for_rows});
  Divide(right, right_weights, pays_for_rows, cuts);
}

void Discretisation::Apply(std::span<const Column> features, std::span<const Row> rows,
                           std::vector<uint32_t>& bins) const {
  bins.resize(rows.size());
  const Column& column = features[feature];
  const uint32_t* codes = column.codes().data();
  if (!column.numeric()) {
    const uint32_t count = bin_count;
    for (size_t i = 0; i < rows.size(); ++i) {
      bins[i] = std::min(codes[rows[i]], count) + (codes[rows[i]] == count);
    }
    return;
  }
  // The outer loop is over thresholds, so that the compiler can vectorise the inner one.
  const auto row_codes = std::make_unique_for_overwrite<uint32_t[]>(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) bins[i] = (row_codes[i] = codes[rows[i]]) == kMissing;
  const std::span<const double> numbers = column.numbers();
  for (const double threshold : thresholds) {
    const uint32_t first_above = std::ranges::upper_bound(numbers, threshold) - numbers.begin();
    for (size_t i = 0; i < rows.size(); ++i) bins[i] += row_codes[i] >= first_above;
  }
}

}  // namespace forewarn
