#include "server/learners/trees/feature_scan.h"

#include <algorithm>
#include <bit>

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

// Scans range_ of sorted_ for a cut below `bar`. `left` starts as the class weights before those
// entries.
std::optional<Candidate> FeatureScan::FindCut(uint32_t feature, ClassWeights& left,
                                              double tolerance, double bar) {
  const Cut cut = cut_scanner_.Find(
      fold_->entropy(),
      {sorted_, known(), left.data(), range_, tolerance * InRows(node_.weight()), node_.whole()});
  if (cut.left_count == 0 || cut.entropy >= bar) return std::nullopt;
  left_count_ = cut.left_count;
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
  return FindCut(feature, left, rules.tolerance, kInfinity);
}

std::optional<Candidate> FeatureScan::Limits(uint32_t feature, const Probes::Feature& probed,
                                             uint64_t lanes) {
  const EntropyTable& table = fold_->entropy();
  const double tolerance = kNoise * InRows(node_.weight());
  ReadMissing(probed);
  const Weight known_weight = node_.weight() - missing_weight_;
  Candidate best = {.feature = feature, .entropy = kInfinity};
  Weight best_left = 0;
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
    // With a lane for every code, those that divide the rows alike span the gap between two values.
    if (probed.layout == ProbeLayout::kValues && left_weight == best_left) best.limit = limit;
    if (entropy < best.entropy + (limit < best.limit ? tolerance : -tolerance)) {
      best = {feature, limit, probed.layout == ProbeLayout::kValues ? limit - 1 : kMissing,
              entropy};
      best_left = left_weight;
      if (missing_weight_ > 0) SetSides(left);
    }
  }
  return best.limit == 0 ? std::nullopt : std::optional(best);
}

// Sets the missing rows' weights too.
void FeatureScan::WeighBelow(const Column& column, const Probes::Feature& probed, int lane,
                             ClassWeights& left) {
  const uint32_t limit = probed.limits[lane];
  for (size_t i = 0; i < node_.class_count(); ++i) {
    if (probes_.exact()) {
      missing_[i] = probes_.Below(probed, 0, i);
      left[i] = probes_.Below(probed, lane, i) - missing_[i];
      continue;
    }
    left[i] = missing_[i] = 0;
    for (const WeightedRow& row : node_.rows(i)) {
      left[i] += column.codes()[row.row] < limit ? row.weight : 0;
      missing_[i] += column.codes()[row.row] == kMissing ? row.weight : 0;
    }
  }
  SubtractMissing();
}

// Sorts the rows of at most two stretches of buckets. The cuts at the ends of a stretch
// belong to buckets that were ruled out.
std::optional<Candidate> FeatureScan::Buckets(uint32_t feature, const Probes::Feature& probed,
                                              uint64_t lanes) {
  if (lanes == 0) return std::nullopt;
  const Column& column = fold_->features()[feature];
  const uint32_t* codes = column.codes().data();
  const int first = std::max(std::countr_zero(lanes), 1);
  const int last = static_cast<int>(std::bit_width(lanes)) - 1;
  // Only the widest gap between them is worth leaving out.
  int gap_start = last;
  int gap_end = last;
  for (int previous = first; (lanes &= lanes - 1) != 0;) {
    const int lane = std::countr_zero(lanes);
    if (lane - 1 - previous > std::max(gap_end - gap_start, 2)) {
      gap_start = previous;
      gap_end = lane - 1;
    }
    previous = lane;
  }
  const uint32_t start = probed.limits[first - 1];
  const uint32_t width = probed.limits[last] - start;
  const uint32_t gap = probed.limits[gap_start];
  const uint32_t gap_width = probed.limits[gap_end] - gap;
  sorter_.SetRows(node_, [=](Row row) {
    return (codes[row] - start < width) & (codes[row] - gap >= gap_width);
  });
  sorter_has_all_ = false;
  const std::span<const Entry> sorted = sorter_.Sort(column).known;

  const auto scan = [&](std::span<const Entry> stretch, int lane_before, double bar) {
    ClassWeights left;
    WeighBelow(column, probed, lane_before, left);
    sorted_ = stretch;
    range_ = EveryCut(stretch);
    return FindCut(feature, left, kNoise, bar);
  };
  if (gap_start == last) return scan(sorted, first - 1, kInfinity);
  const auto middle = std::ranges::lower_bound(sorted, gap, {}, &Entry::code);
  const std::optional<Candidate> low = scan({sorted.begin(), middle}, first - 1, kInfinity);
  const std::optional<Candidate> high =
      scan({middle, sorted.end()}, gap_end,
           low ? low->entropy - kNoise * InRows(node_.weight()) : kInfinity);
  return high ? high : low;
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
