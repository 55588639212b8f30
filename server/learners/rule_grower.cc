#include "server/learners/rule_grower.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "server/learners/thresholds.h"

namespace forewarn {
namespace {

constexpr uint32_t kLeastCovered = 2;

size_t MoveHoldingFirst(const Condition& condition, std::span<WeightedRow> rows) {
  size_t count = 0;
  for (WeightedRow& row : rows) {
    const bool holds = condition.Holds(row.row);
    std::swap(row, rows[count]);
    count += holds;
  }
  return count;
}

}  // namespace

size_t Rule::MoveCoveredFirst(std::span<WeightedRow> rows) const {
  for (const Condition& condition : conditions)
    rows = rows.first(MoveHoldingFirst(condition, rows));
  return rows.size();
}

Rule RuleGrower::Learn(const Fold& fold, std::span<const WeightedRow> rows, uint8_t default_class,
                       Random& random) {
  fold_ = &fold;
  default_class_ = default_class;
  while (log2_.size() <= rows.size()) log2_.push_back(std::log2(log2_.size()));
  SplitRows(rows, random);
  Rule rule;
  Grow(rule);
  Prune(rule);
  return rule;
}

uint32_t RuleGrower::CountExceptions(std::span<const WeightedRow> rows) const {
  return std::ranges::count_if(
      rows, [this](const WeightedRow& row) { return fold_->label(row.row) != default_class_; });
}

// Every third row prunes, counting the exceptions first, so both parts have their share of them.
void RuleGrower::SplitRows(std::span<const WeightedRow> rows, Random& random) {
  shuffled_.assign(rows.begin(), rows.end());
  random.Shuffle(shuffled_);
  growing_.resize(rows.size());
  pruning_.resize(rows.size());
  std::array<uint32_t, 2> next = {CountExceptions(rows), 0};
  size_t pruning_count = 0;
  for (size_t i = 0; i < shuffled_.size(); ++i) {
    growing_[i - pruning_count] = pruning_[pruning_count] = shuffled_[i];
    pruning_count += next[fold_->label(shuffled_[i].row) != default_class_]++ % 3 == 2;
  }
  growing_.resize(rows.size() - pruning_count);
  pruning_.resize(pruning_count);
}

void RuleGrower::Grow(Rule& rule) {
  std::span<WeightedRow> covered = growing_;
  while ((exceptions_ = CountExceptions(covered)) > 0 && exceptions_ < covered.size()) {
    sorter_.SetRows(covered,
                    [this](Row row) -> uint32_t { return fold_->label(row) != default_class_; });
    log2_accuracy_ = log2_[exceptions_] - log2_[covered.size()];
    // No condition can do better than to keep every exception and nothing else.
    const double most_gain = Gain(exceptions_, exceptions_);
    Best best;
    for (const Column& column : fold_->features()) {
      column.numeric() ? ScanNumeric(column, best) : ScanNominal(column, best);
      if (best.gain >= most_gain) break;
    }
    if (!best.condition) return;
    rule.conditions.push_back(*best.condition);
    covered = covered.first(MoveHoldingFirst(*best.condition, covered));
  }
}

void RuleGrower::ScanNumeric(const Column& column, Best& best) {
  const auto [sorted, missing] = sorter_.Sort(column);
  const auto least_side =
      std::clamp<uint32_t>((sorter_.rows().size() + 19) / 20, kLeastCovered, 25);
  const uint32_t count = sorted.size();
  if (count < 2 * least_side || sorted.front().code() == sorted.back().code()) return;
  uint32_t exceptions = exceptions_;
  for (const Entry entry : missing) exceptions -= entry.label();

  uint32_t left_exceptions = 0;
  for (const Entry entry : sorted.first(least_side - 1)) left_exceptions += entry.label();
  double to_beat = best.gain + kNoise;
  uint32_t best_left = 0;
  bool keeps_left = false;
  for (uint32_t left = least_side; left <= count - least_side; ++left) {
    left_exceptions += sorted[left - 1].label();
    const double left_gain = Gain(left_exceptions, left);
    const double right_gain = Gain(exceptions - left_exceptions, count - left);
    if (std::max(left_gain, right_gain) > to_beat &&
        sorted[left - 1].code() != sorted[left].code()) {
      keeps_left = left_gain >= right_gain;
      best.gain = std::max(left_gain, right_gain);
      to_beat = best.gain + kNoise;
      best_left = left;
    }
  }
  if (best_left == 0) return;
  const uint32_t limit = MidpointLimit(column, sorted[best_left - 1].code(),
                                       sorted[best_left].code(), MidpointGoes::kLeft);
  best.condition = keeps_left ? Condition{&column, 0, limit} : Condition{&column, limit, kMissing};
}

// A feature that the rule has used has one value left, and so is not used again.
void RuleGrower::ScanNominal(const Column& column, Best& best) {
  const uint32_t value_count = column.cardinality();
  counts_.assign(2 * (size_t{value_count} + 1), 0);
  const std::span<const Row> rows = sorter_.rows();
  for (size_t i = 0; i < rows.size(); ++i) {
    ++counts_[2 * std::min(column.codes()[rows[i]], value_count) + sorter_.unsorted()[i].label()];
  }
  Best own = best;
  int big_values = 0;
  for (uint32_t value = 0; value < value_count; ++value) {
    const uint32_t exceptions = counts_[2 * value + 1];
    const uint32_t covered = counts_[2 * value] + exceptions;
    if (covered < kLeastCovered) continue;
    ++big_values;
    const double gain = Gain(exceptions, covered);
    if (gain > own.gain + kNoise) own = {gain, Condition{&column, value, value + 1}};
  }
  if (big_values >= 2) best = own;
}

void RuleGrower::Prune(Rule& rule) {
  // Indexed by the number of conditions kept.
  std::vector<double> accuracies;
  std::span<WeightedRow> covered = pruning_;
  const auto measure = [&] {
    accuracies.push_back(CountExceptions(covered) / std::max<double>(covered.size(), 1));
  };
  measure();
  for (const Condition& condition : rule.conditions) {
    covered = covered.first(MoveHoldingFirst(condition, covered));
    measure();
  }
  size_t kept = rule.conditions.size();
  while (kept > 0 && accuracies[kept - 1] > accuracies[kept]) --kept;
  rule.conditions.resize(kept);
  rule.accuracy = accuracies[kept];
}

}  // namespace forewarn
