#include "server/learners/rules/rule_grower.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "server/learners/thresholds.h"

namespace forewarn {
namespace {

constexpr uint32_t kMinCovered = 2;

// Moves the rows that meet the condition to the front, in their order, and returns their number.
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

void RuleGrower::SetFold(const Fold& fold) {
  fold_ = &fold;
  histograms_.SetFold(fold);
  for (std::vector<uint64_t>& bitmap : grows_) bitmap.assign(fold.table_rows() / 64 + 1, 0);
  upper_bounds_.resize(fold.feature_count());
}

Rule RuleGrower::Learn(std::span<const WeightedRow> rows, uint8_t default_class, Random& random) {
  default_class_ = default_class;
  SplitRows(rows, random);
  Rule rule = Grow(growing_, default_class);
  Prune(rule);
  return rule;
}

uint32_t RuleGrower::CountExceptions(std::span<const WeightedRow> rows) const {
  return std::ranges::count_if(rows,
                               [this](const WeightedRow& row) { return IsException(row.row); });
}

// Sets every third row aside for pruning, stratified into exceptions and default rows. The growing
// rows are listed with the exceptions last, and otherwise in the table's order, which is by far the
// quickest to read from memory.
void RuleGrower::SplitRows(std::span<const WeightedRow> rows, Random& random) {
  shuffled_.assign(rows.begin(), rows.end());
  random.Shuffle(shuffled_);
  pruning_.resize(rows.size());
  std::array<uint32_t, 2> next = {CountExceptions(rows), 0};
  size_t pruning_count = 0;
  for (const WeightedRow row : shuffled_) {
    const bool exception = IsException(row.row);
    const bool prunes = next[exception]++ % 3 == 2;
    pruning_[pruning_count] = row;
    pruning_count += prunes;
    grows_[exception][row.row / 64] |= uint64_t{!prunes} << (row.row % 64);
  }
  pruning_.resize(pruning_count);
  growing_.resize(rows.size() - pruning_count);
  auto growing = growing_.begin();
  for (std::vector<uint64_t>& bitmap : grows_) {
    for (Row word = 0; word < bitmap.size(); ++word) {
      for (uint64_t bits = std::exchange(bitmap[word], 0); bits != 0; bits &= bits - 1) {
        *growing++ = {word * 64 + std::countr_zero(bits), kOneRow};
      }
    }
  }
}

Rule RuleGrower::Grow(std::span<WeightedRow> rows, uint8_t default_class) {
  default_class_ = default_class;
  Rule rule;
  std::span<WeightedRow> covered = rows;
  while (true) {
    covered_.Set(covered, [this](Row row) { return IsException(row); });
    if (covered_.class_count() < 2) return rule;
    const Best best = ChooseCondition();
    if (!best.condition) return rule;
    rule.conditions.push_back(*best.condition);
    covered = covered.first(MoveHoldingFirst(*best.condition, covered));
  }
}

RuleGrower::Best RuleGrower::ChooseCondition() {
  const size_t count = covered_.rows().size();
  exceptions_ = covered_.rows(1).size();
  log2_accuracy_ = fold_->entropy().Log2(exceptions_) - fold_->entropy().Log2(count);
  const auto min_side = std::clamp<uint32_t>((count + 19) / 20, kMinCovered, 25);
  const std::span<const Histograms::Feature> histograms =
      histograms_.Count(covered_, fold_->all_features());
  const float lower = BoundConditionGains(covered_, histograms, min_side, upper_bounds_);
  // No condition can do better than to keep every exception and nothing else.
  const double most_gain = Gain(exceptions_, exceptions_);
  Best best;
  best.gain = std::max<double>(best.gain, lower);
  for (uint32_t feature = 0; feature < fold_->feature_count() && best.gain < most_gain; ++feature) {
    if (upper_bounds_[feature] <= best.gain) continue;
    fold_->features()[feature].numeric() ? ScanNumeric(feature, histograms[feature], min_side, best)
                                         : ScanNominal(feature, best);
  }
  return best;
}

// Sorts the rows from the first to the last bin that may hold a better cut.
RuleGrower::Slice RuleGrower::SortPromisingRows(uint32_t feature,
                                                const Histograms::Feature& histogram,
                                                uint32_t min_side, double to_beat) {
  Slice slice;
  for (size_t i = 0; i < 2; ++i) slice.known[i] = covered_.rows(i).size();
  if (histogram.layout == BinLayout::kNone || histogram.layout == BinLayout::kPerRow) {
    sorter_.SetRows(covered_, [](Row) { return true; });
    const auto [sorted, missing] = sorter_.Sort(*fold_, feature);
    for (const Entry entry : missing) --slice.known[entry.label()];
    slice.sorted = sorted;
    return slice;
  }
  const uint64_t bins = BinsThatMayGain(covered_, histogram, min_side, static_cast<float>(to_beat));
  if (bins == 0) return slice;
  const int low = std::max(std::countr_zero(bins) - 1, 0);
  const int high = static_cast<int>(std::bit_width(bins)) - 1;
  for (size_t i = 0; i < 2; ++i) {
    const Weight missing = histograms_.Below(histogram, 0, i);
    slice.known[i] -= missing / kOneRow;
    slice.before[i] = (histograms_.Below(histogram, low, i) - missing) / kOneRow;
  }
  const BinEdges& bin_edges = fold_->bin_edges();
  sorter_.SetRowsInBins(covered_, bin_edges[feature], bin_edges.OrdinalsBetween(low, high));
  slice.sorted = sorter_.Sort(*fold_, feature).known;
  return slice;
}

void RuleGrower::ScanNumeric(uint32_t feature, const Histograms::Feature& histogram,
                             uint32_t min_side, Best& best) {
  const auto [sorted, known, before] = SortPromisingRows(feature, histogram, min_side, best.gain);
  uint32_t left = before[0] + before[1];
  uint32_t left_exceptions = before[1];
  double to_beat = best.gain + kNoise;
  size_t best_left = 0;
  bool keeps_left = false;
  for (size_t i = 1; i < sorted.size(); ++i) {
    left_exceptions += sorted[i - 1].label();
    const uint32_t right = known[0] + known[1] - ++left;
    const double left_gain = Gain(left_exceptions, left);
    const double right_gain = Gain(known[1] - left_exceptions, right);
    if (std::max(left_gain, right_gain) > to_beat && std::min(left, right) >= min_side &&
        sorted[i - 1].code() != sorted[i].code()) {
      keeps_left = left_gain >= right_gain;
      best.gain = std::max(left_gain, right_gain);
      to_beat = best.gain + kNoise;
      best_left = i;
    }
  }
  if (best_left == 0) return;
  const Column& column = fold_->features()[feature];
  const uint32_t below = sorted[best_left - 1].code();
  const uint32_t above = sorted[best_left].code();
  const double midpoint = Midpoint(column, below, above, MidpointGoes::kLeft);
  const uint32_t threshold = FirstCodeAbove(column, below, above, midpoint);
  const Codes codes = fold_->codes(feature);
  best.condition =
      keeps_left
          ? Condition{codes, 0, threshold, {feature, ValueTest::Kind::kAtMost, midpoint}}
          : Condition{codes, threshold, kMissing, {feature, ValueTest::Kind::kAbove, midpoint}};
}

// A feature that the rule has used has one value left, and so is not used again.
void RuleGrower::ScanNominal(uint32_t feature, Best& best) {
  const Codes codes = fold_->codes(feature);
  const uint32_t value_count = fold_->features()[feature].cardinality();
  counts_.assign(2 * (size_t{value_count} + 1), 0);
  for (size_t node_class = 0; node_class < 2; ++node_class) {
    for (const WeightedRow& row : covered_.rows(node_class)) {
      ++counts_[2 * std::min(codes[row.row], value_count) + node_class];
    }
  }
  Best own = best;
  int big_values = 0;
  for (uint32_t value = 0; value < value_count; ++value) {
    const uint32_t exceptions = counts_[2 * value + 1];
    const uint32_t covered = counts_[2 * value] + exceptions;
    if (covered < kMinCovered) continue;
    ++big_values;
    const double gain = Gain(exceptions, covered);
    if (gain <= own.gain + kNoise) continue;
    const ValueTest test = {feature, ValueTest::Kind::kCategory, static_cast<double>(value)};
    own = {gain, Condition{codes, value, value + 1, test}};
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
