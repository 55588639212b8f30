#include "server/learners/split_scanner.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace forewarn {
namespace {

Weight Sum(std::span<const Weight> weights) {
  return std::accumulate(weights.begin(), weights.end(), Weight{0});
}

}  // namespace

void SplitScanner::SetNode(const Fold& fold, std::span<const WeightedRow> rows) {
  fold_ = &fold;
  std::fill_n(class_weights_.begin(), fold.class_count(), 0);
  uint32_t weight_bits = 0;
  for (const WeightedRow& row : rows) {
    class_weights_[fold.label(row.row)] += row.weight;
    weight_bits |= row.weight;
  }
  whole_ = IsWhole(weight_bits);

  std::array<uint8_t, kMaxClasses> node_class;
  size_t count = 0;
  Weight total = 0;
  for (uint32_t label = 0, end = fold.class_count(); label < end; ++label) {
    const Weight weight = class_weights_[label];
    node_class[label] = count;
    labels_[count] = label;
    class_weights_[count] = weight;
    total += weight;
    count += weight > 0;
  }
  class_count_ = count;
  weight_ = total;
  if (count > 1) {
    sorter_.SetRows(rows, [&](Row row) { return node_class[fold.label(row)]; });
  } else {
    sorter_.SetRows({}, [](Row) { return 0U; });
  }
}

bool SplitScanner::IsPure() const {
  if (class_count_ <= 1) return true;
  return !whole_ &&
         Reaches(*std::max_element(&class_weights_[0], &class_weights_[class_count_]), weight_);
}

std::optional<Candidate> SplitScanner::Scan(uint32_t feature, const CutRules& rules) {
  return fold_->features()[feature].numeric() ? ScanNumeric(feature, rules) : ScanNominal(feature);
}

void SplitScanner::SubtractMissing() {
  missing_weight_ = 0;
  for (size_t i = 0; i < class_count_; ++i) {
    known_[i] = class_weights_[i] - missing_[i];
    missing_weight_ += missing_[i];
  }
}

std::optional<Candidate> SplitScanner::ScanNumeric(uint32_t feature, const CutRules& rules) {
  const RowSorter::Sorted sorted = sorter_.Sort(fold_->features()[feature]);
  std::fill_n(missing_.begin(), class_count_, 0);
  for (const Entry entry : sorted.missing) missing_[entry.label()] += entry.weight;
  SubtractMissing();

  sorted_ = sorted.known;
  range_ =
      rules.least_side == nullptr
          ? AllCuts(sorted_)
          : CutsLeaving(sorted_, rules.least_side(weight_ - missing_weight_, fold_->class_count()));
  const Cut cut = cut_scanner_.Find(
      fold_->entropy(), {sorted_, known(), range_, rules.tolerance * InRows(weight_), whole_});
  if (cut.left_count == 0) return std::nullopt;
  left_count_ = cut.left_count;
  counted_ = false;
  return Candidate{feature, sorted_[left_count_ - 1].code(), sorted_[left_count_].code(),
                   cut.entropy};
}

void SplitScanner::CountSides() {
  counts_.assign(2 * class_count_, 0);
  for (const Entry entry : sorted_.first(left_count_)) counts_[entry.label()] += entry.weight;
  for (size_t i = 0; i < class_count_; ++i) counts_[class_count_ + i] = known_[i] - counts_[i];
  branches_ = {{0, 0}, {1, static_cast<uint32_t>(class_count_)}};
  counted_ = true;
}

std::optional<Candidate> SplitScanner::ScanNominal(uint32_t feature) {
  const Column& column = fold_->features()[feature];
  branches_.clear();
  if (column.cardinality() <= sorter_.rows().size() + 4) {
    CountFewValues(column);
  } else {
    CountManyValues(column);
  }
  counted_ = true;
  if (branches_.empty()) return std::nullopt;
  std::copy_n(counts_.begin(), class_count_, missing_.begin());
  SubtractMissing();
  Candidate candidate = {.feature = feature};
  ForEachBranch([&](uint32_t, std::span<const Weight> weights) {
    candidate.entropy += fold_->entropy().Entropy(weights);
  });
  return candidate;
}

// In both ways of counting, the rows without a value come first: kMissing + 1 is 0.
void SplitScanner::CountFewValues(const Column& column) {
  const uint32_t classes = class_count_;
  counts_.assign((column.cardinality() + 1) * classes, 0);
  const uint32_t* codes = column.codes().data();
  const std::span<const Row> rows = sorter_.rows();
  const Entry* entries = sorter_.unsorted().data();
  for (size_t i = 0; i < rows.size(); ++i) {
    counts_[(codes[rows[i]] + 1) * classes + entries[i].code_and_label] += entries[i].weight;
  }
  for (uint32_t value = 0; value < column.cardinality(); ++value) {
    const uint32_t offset = (value + 1) * classes;
    if (Sum({&counts_[offset], classes}) > 0) branches_.push_back({value, offset});
  }
}

// Makes room only for the values that occur.
void SplitScanner::CountManyValues(const Column& column) {
  if (offset_of_value_.size() < column.cardinality()) offset_of_value_.resize(column.cardinality());
  const std::span<const Row> rows = sorter_.rows();
  counts_.assign((rows.size() + 1) * class_count_, 0);
  for (size_t i = 0; i < rows.size(); ++i) {
    const uint32_t value = column.codes()[rows[i]];
    if (value != kMissing && offset_of_value_[value] == 0) {
      offset_of_value_[value] = (branches_.size() + 1) * class_count_;
      branches_.push_back({value, offset_of_value_[value]});
    }
    const Entry entry = sorter_.unsorted()[i];
    counts_[(value == kMissing ? 0 : offset_of_value_[value]) + entry.label()] += entry.weight;
  }
  for (const Branch& branch : branches_) offset_of_value_[branch.value] = 0;
  std::ranges::sort(branches_, {}, &Branch::value);
}

double SplitScanner::SpreadEntropy() {
  const auto known_weight = static_cast<double>(weight_ - missing_weight_);
  double entropy = 0;
  ForEachBranch([&](uint32_t, std::span<const Weight> weights) {
    const double share = static_cast<double>(Sum(weights)) / known_weight;
    std::array<Weight, kMaxClasses> completed;
    for (size_t i = 0; i < class_count_; ++i) {
      completed[i] = weights[i] + static_cast<Weight>(share * static_cast<double>(missing_[i]));
    }
    entropy += fold_->entropy().Entropy({completed.data(), class_count_});
  });
  return entropy;
}

std::optional<Candidate> SplitScanner::BestByGain(std::span<const uint32_t> features) {
  std::optional<Candidate> best;
  double to_beat = Entropy() - kEpsilon * InRows(weight_);
  for (const uint32_t feature : features) {
    std::optional<Candidate> candidate = Scan(feature, {});
    if (!candidate) continue;
    if (missing_weight_ > 0) candidate->entropy = SpreadEntropy();
    if (candidate->entropy >= to_beat) continue;
    best = candidate;
    to_beat = best->entropy - kNoise * InRows(weight_);
    if (to_beat < 0) break;
  }
  return best;
}

}  // namespace forewarn
