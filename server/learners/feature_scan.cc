#include "server/learners/feature_scan.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace forewarn {

void FeatureScan::SetFold(const Fold& fold) {
  fold_ = &fold;
  ReserveBranches(2);
}

void FeatureScan::ReserveBranches(size_t count) {
  if (branch_values_.size() < count) branch_values_.resize(count);
  if (counts_.size() < count * fold_->class_count()) counts_.resize(count * fold_->class_count());
}

void FeatureScan::SubtractMissing() {
  missing_weight_ = 0;
  for (size_t i = 0; i < node_.class_count(); ++i) {
    known_[i] = node_.weight(i) - missing_[i];
    missing_weight_ += missing_[i];
  }
}

void FeatureScan::ReadMissing(const Probes::Feature& probed) {
  for (size_t i = 0; i < node_.class_count(); ++i) missing_[i] = probes_.Below(probed, 0, i);
  SubtractMissing();
}

void FeatureScan::SetSides(const ClassWeights& left) {
  const size_t class_count = node_.class_count();
  for (size_t i = 0; i < class_count; ++i) {
    counts_[i] = left[i];
    counts_[class_count + i] = known_[i] - left[i];
  }
  branch_values_[0] = 0;
  branch_values_[1] = 1;
  branch_count_ = 2;
}

Weight FeatureScan::LeftWeight() const {
  Weight weight = 0;
  for (const Entry entry : sorted_.first(left_count_)) weight += entry.weight;
  return weight;
}

// Scans range_ of sorted_. `left` starts as the class weights before those entries.
std::optional<Candidate> FeatureScan::FindCut(uint32_t feature, ClassWeights& left,
                                              double tolerance) {
  const Cut cut = cut_scanner_.Find(
      fold_->entropy(),
      {sorted_, known(), left.data(), range_, tolerance * InRows(node_.weight()), node_.whole()});
  left_count_ = cut.left_count;
  if (left_count_ == 0) return std::nullopt;
  if (missing_weight_ > 0) {
    for (const Entry entry : sorted_.first(left_count_)) left[entry.label()] += entry.weight;
    SetSides(left);
  }
  return Candidate{feature, sorted_[left_count_].code(), sorted_[left_count_ - 1].code(),
                   cut.entropy};
}

std::optional<Candidate> FeatureScan::AllCuts(uint32_t feature, const CutRules& rules) {
  if (!sorter_has_all_) sorter_.SetRows(node_, [](Row) { return true; });
  sorter_has_all_ = true;
  const RowSorter::Sorted sorted = sorter_.Sort(fold_->features()[feature]);
  ClassWeights left;
  for (size_t i = 0; i < node_.class_count(); ++i) left[i] = missing_[i] = 0;
  for (const Entry entry : sorted.missing) missing_[entry.label()] += entry.weight;
  SubtractMissing();
  sorted_ = sorted.known;
  range_ = rules.least_side == nullptr
               ? EveryCut(sorted_)
               : CutsLeaving(sorted_, rules.least_side(node_.weight() - missing_weight_,
                                                       fold_->class_count()));
  return FindCut(feature, left, rules.tolerance);
}

std::optional<Candidate> FeatureScan::Limits(uint32_t feature, const Probes::Feature& probed,
                                             uint64_t lanes) {
  const EntropyTable& table = fold_->entropy();
  const double tolerance = kNoise * InRows(node_.weight());
  ReadMissing(probed);
  const Weight known_weight = node_.weight() - missing_weight_;
  Candidate best = {.feature = feature, .entropy = std::numeric_limits<double>::infinity()};
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    ClassWeights left;
    Weight left_weight = 0;
    double entropy = 0;
    for (size_t i = 0; i < node_.class_count(); ++i) {
      left_weight += left[i] = probes_.Below(probed, lane, i) - missing_[i];
      entropy -= table.XLogX(left[i]) + table.XLogX(known_[i] - left[i]);
    }
    entropy += table.XLogX(left_weight) + table.XLogX(known_weight - left_weight);
    const uint32_t limit = probed.limits[lane];
    if (entropy < best.entropy + (limit < best.limit ? tolerance : -tolerance)) {
      best.limit = limit;
      best.entropy = entropy;
      if (missing_weight_ > 0) SetSides(left);
    }
  }
  return best.limit == 0 ? std::nullopt : std::optional(best);
}

std::optional<Candidate> FeatureScan::Buckets(uint32_t feature, const Probes::Feature& probed,
                                              uint64_t lanes) {
  if (lanes == 0) return std::nullopt;
  const Column& column = fold_->features()[feature];
  const uint32_t* codes = column.codes().data();
  const int lane_before = std::max(std::countr_zero(lanes), 1) - 1;
  const uint32_t start = probed.limits[lane_before];
  const uint32_t end = probed.limits[std::bit_width(lanes) - 1];
  ClassWeights left;
  for (size_t i = 0; i < node_.class_count(); ++i) {
    if (probes_.exact()) {
      missing_[i] = probes_.Below(probed, 0, i);
      left[i] = probes_.Below(probed, lane_before, i) - missing_[i];
      continue;
    }
    left[i] = missing_[i] = 0;
    for (const WeightedRow& row : node_.rows(i)) {
      left[i] += codes[row.row] < start ? row.weight : 0;
      missing_[i] += codes[row.row] == kMissing ? row.weight : 0;
    }
  }
  SubtractMissing();
  sorter_.SetRows(node_, [=](Row row) { return codes[row] - start < end - start; });
  sorter_has_all_ = false;
  sorted_ = sorter_.Sort(column).known;
  range_ = EveryCut(sorted_);
  return FindCut(feature, left, kNoise);
}

std::optional<Candidate> FeatureScan::Values(uint32_t feature, const Probes::Feature& probed) {
  const Column& column = fold_->features()[feature];
  ReserveBranches(std::min<size_t>(column.cardinality(), node_.rows().size()) + 1);
  if (probed.layout == ProbeLayout::kValues && probes_.exact()) {
    ReadValues(probed, column.cardinality());
  } else {
    CountValues(column);
  }
  if (branch_count_ == 0) return std::nullopt;
  Candidate candidate = {.feature = feature};
  ForEachBranch([&](uint32_t, std::span<const Weight> weights) {
    candidate.entropy += fold_->entropy().Entropy(weights);
  });
  return candidate;
}

void FeatureScan::ReadValues(const Probes::Feature& probed, uint32_t value_count) {
  ReadMissing(probed);
  const size_t class_count = node_.class_count();
  size_t count = 0;
  for (uint32_t lane = 1, value = 0; value < value_count; ++lane) {
    // A probe's first lane repeats the last of the one before.
    if ((lane & (probes_.lanes() - 1)) == 0) continue;
    Weight weight = 0;
    for (size_t i = 0; i < class_count; ++i) {
      weight += counts_[count * class_count + i] =
          probes_.Below(probed, lane, i) - probes_.Below(probed, lane - 1, i);
    }
    branch_values_[count] = value++;
    count += weight > 0;
  }
  branch_count_ = count;
}

// Makes room only for the values that occur.
void FeatureScan::CountValues(const Column& column) {
  if (branch_of_value_.size() < column.cardinality()) branch_of_value_.resize(column.cardinality());
  const size_t class_count = node_.class_count();
  branch_count_ = 0;
  for (size_t i = 0; i < class_count; ++i) {
    missing_[i] = 0;
    for (const WeightedRow& row : node_.rows(i)) {
      const uint32_t value = column.codes()[row.row];
      if (value == kMissing) {
        missing_[i] += row.weight;
        continue;
      }
      if (branch_of_value_[value] == 0) {
        std::fill_n(&counts_[branch_count_ * class_count], class_count, 0);
        branch_values_[branch_count_] = value;
        branch_of_value_[value] = ++branch_count_;
      }
      counts_[(branch_of_value_[value] - 1) * class_count + i] += row.weight;
    }
  }
  for (size_t i = 0; i < branch_count_; ++i) branch_of_value_[branch_values_[i]] = 0;
  SubtractMissing();
}

}  // namespace forewarn
