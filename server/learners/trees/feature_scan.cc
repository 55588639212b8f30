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

void FeatureScan::ReadMissing(const Histograms::Feature& histogram) {
  for (size_t i = 0; i < node_.class_count(); ++i) missing_[i] = histograms_.Below(histogram, 0, i);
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

// Scans range_ of sorted_ for a cut with less entropy than `to_beat`. `left` starts as the class
// weights of the rows that sort before those entries.
std::optional<Candidate> FeatureScan::FindCut(uint32_t feature, ClassWeights& left,
                                              double tolerance, double to_beat) {
  const Cut cut = cut_scanner_.Find(
      fold_->entropy(),
      {sorted_, known(), left.data(), range_, tolerance * InRows(node_.weight()), node_.whole()});
  if (cut.left_count == 0 || cut.entropy >= to_beat) return std::nullopt;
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
  const RowSorter::Sorted sorted = sorter_.Sort(*fold_, feature);
  ClassWeights left;
  for (size_t i = 0; i < node_.class_count(); ++i) left[i] = missing_[i] = 0;
  for (const Entry entry : sorted.missing) missing_[entry.label()] += entry.weight;
  SubtractMissing();
  sorted_ = sorted.known;
  range_ = rules.min_side == nullptr
               ? EveryCut(sorted_)
               : CutsLeaving(sorted_, rules.min_side(node_.weight() - missing_weight_,
                                                     fold_->class_count()));
  return FindCut(feature, left, rules.tolerance, kInfinity);
}

std::optional<Candidate> FeatureScan::CutsAtEdges(uint32_t feature,
                                                  const Histograms::Feature& histogram,
                                                  uint64_t edge_mask) {
  const EntropyTable& table = fold_->entropy();
  const double tolerance = kNoise * InRows(node_.weight());
  ReadMissing(histogram);
  const Weight known_weight = node_.weight() - missing_weight_;
  Candidate best = {.feature = feature, .entropy = kInfinity};
  Weight best_left = 0;
  for (; edge_mask != 0; edge_mask &= edge_mask - 1) {
    const int edge = std::countr_zero(edge_mask);
    ClassWeights left;
    Weight left_weight = 0;
    double entropy = 0;
    for (size_t i = 0; i < node_.class_count(); ++i) {
      left_weight += left[i] = histograms_.Below(histogram, edge, i) - missing_[i];
      entropy -= table.XLogX(left[i]) + table.XLogX(known_[i] - left[i]);
    }
    entropy += table.XLogX(left_weight) + table.XLogX(known_weight - left_weight);
    const uint32_t threshold = histogram.edges[edge];
    // With an edge at every code, the edges that divide the rows alike span the gap between two of
    // their values.
    if (histogram.layout == BinLayout::kPerValue && left_weight == best_left)
      best.threshold = threshold;
    if (entropy < best.entropy + (threshold < best.threshold ? tolerance : -tolerance)) {
      best = {feature, threshold,
              histogram.layout == BinLayout::kPerValue ? threshold - 1 : kMissing, entropy};
      best_left = left_weight;
      if (missing_weight_ > 0) SetSides(left);
    }
  }
  return best.threshold == 0 ? std::nullopt : std::optional(best);
}

// Sets `left` to the class weights below an edge, and missing_ to those without a value.
void FeatureScan::WeighBelow(Codes codes, const Histograms::Feature& histogram, int edge,
                             ClassWeights& left) {
  const uint32_t threshold = histogram.edges[edge];
  for (size_t i = 0; i < node_.class_count(); ++i) {
    if (histograms_.exact()) {
      missing_[i] = histograms_.Below(histogram, 0, i);
      left[i] = histograms_.Below(histogram, edge, i) - missing_[i];
      continue;
    }
    left[i] = missing_[i] = 0;
    for (const WeightedRow& row : node_.rows(i)) {
      left[i] += codes[row.row] < threshold ? row.weight : 0;
      missing_[i] += codes[row.row] == kMissing ? row.weight : 0;
    }
  }
  SubtractMissing();
}

// Sorts and scans the rows of at most two runs of bins, which together cover the mask. The cuts at
// the ends of a run need no scan, since they also belong to bins that were ruled out.
std::optional<Candidate> FeatureScan::CutsInBins(uint32_t feature,
                                                 const Histograms::Feature& histogram,
                                                 uint64_t edge_mask) {
  if (edge_mask == 0) return std::nullopt;
  const Codes codes = fold_->codes(feature);
  const int first = std::max(std::countr_zero(edge_mask), 1);
  const int last = static_cast<int>(std::bit_width(edge_mask)) - 1;
  // Of the gaps between the chosen bins, only the widest is worth skipping.
  int gap_start = last;
  int gap_end = last;
  for (int previous = first; (edge_mask &= edge_mask - 1) != 0;) {
    const int edge = std::countr_zero(edge_mask);
    if (edge - 1 - previous > std::max(gap_end - gap_start, 2)) {
      gap_start = previous;
      gap_end = edge - 1;
    }
    previous = edge;
  }
  const BinEdges& bin_edges = fold_->bin_edges();
  const uint64_t chosen =
      bin_edges.OrdinalsBetween(first - 1, last) & ~bin_edges.OrdinalsBetween(gap_start, gap_end);
  sorter_.SetRowsInBins(node_, bin_edges[feature], chosen);
  sorter_has_all_ = false;
  const std::span<const Entry> sorted = sorter_.Sort(*fold_, feature).known;

  const auto scan = [&](std::span<const Entry> entries, int edge_before, double to_beat) {
    ClassWeights left;
    WeighBelow(codes, histogram, edge_before, left);
    sorted_ = entries;
    range_ = EveryCut(entries);
    return FindCut(feature, left, kNoise, to_beat);
  };
  if (gap_start == last) return scan(sorted, first - 1, kInfinity);
  const uint32_t gap = histogram.edges[gap_start];
  const auto middle = std::ranges::lower_bound(sorted, gap, {}, &Entry::code);
  const std::optional<Candidate> low = scan({sorted.begin(), middle}, first - 1, kInfinity);
  const std::optional<Candidate> high =
      scan({middle, sorted.end()}, gap_end,
           low ? low->entropy - kNoise * InRows(node_.weight()) : kInfinity);
  return high ? high : low;
}

std::optional<Candidate> FeatureScan::Values(uint32_t feature,
                                             const Histograms::Feature& histogram) {
  const Column& column = fold_->features()[feature];
  ReserveBranches(std::min<size_t>(column.cardinality(), node_.rows().size()) + 1);
  if (histogram.layout == BinLayout::kPerValue && histograms_.exact()) {
    ReadValues(histogram, column.cardinality());
  } else {
    CountValues(fold_->codes(feature), column.cardinality());
  }
  if (branch_count_ == 0) return std::nullopt;
  Candidate candidate = {.feature = feature};
  ForEachBranch([&](uint32_t, std::span<const Weight> weights) {
    candidate.entropy += fold_->entropy().Entropy(weights);
  });
  return candidate;
}

void FeatureScan::ReadValues(const Histograms::Feature& histogram, uint32_t value_count) {
  ReadMissing(histogram);
  const size_t class_count = node_.class_count();
  size_t count = 0;
  for (uint32_t edge = 1, value = 0; value < value_count; ++edge) {
    // A block's first edge repeats the last edge of the block before.
    if ((edge & (histograms_.lanes() - 1)) == 0) continue;
    Weight weight = 0;
    for (size_t i = 0; i < class_count; ++i) {
      weight += counts_[count * class_count + i] =
          histograms_.Below(histogram, edge, i) - histograms_.Below(histogram, edge - 1, i);
    }
    branch_values_[count] = value++;
    count += weight > 0;
  }
  branch_count_ = count;
}

// Counts from the rows, for a feature without an exact histogram. Only the values that occur at the
// node get a branch.
void FeatureScan::CountValues(Codes codes, uint32_t value_count) {
  if (branch_of_value_.size() < value_count) branch_of_value_.resize(value_count);
  const size_t class_count = node_.class_count();
  branch_count_ = 0;
  for (size_t i = 0; i < class_count; ++i) {
    missing_[i] = 0;
    for (const WeightedRow& row : node_.rows(i)) {
      const uint32_t value = codes[row.row];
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
