#include "server/learners/trees/split_scanner.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace forewarn {

void SplitScanner::SetFold(const Fold& fold) {
  fold_ = &fold;
  histograms_.SetFold(fold);
  scan_.SetFold(fold);
  nominal_features_.clear();
  for (const uint32_t feature : fold.all_features()) {
    if (!fold.features()[feature].numeric()) nominal_features_.push_back(feature);
  }
}

// Branch and bound. The feature with the lowest upper bound is scanned first, and another is
// scanned only if its lower bound beats the best split so far. Where the rows without a value are
// not spread, a split's entropy is at least that of the rows with a value plus that of the others.
std::optional<Candidate> SplitScanner::Best(std::span<const uint32_t> features,
                                            Criterion criterion) {
  if (features.empty()) return std::nullopt;
  if (criterion == Criterion::kGain && node_.rows().size() == 2) {
    if (const std::optional<Candidate> perfect = SeparateTwoRows(features)) return perfect;
  }
  const std::span<const Histograms::Feature> histogram = histograms_.Count(node_, features);
  const std::span<const SplitBounds::Bounds> bounds =
      bounds_.Compute(node_, histograms_, histogram, /*may_spread=*/criterion == Criterion::kGain);
  // A non-negative float orders like its bits.
  uint64_t most_promising = std::numeric_limits<uint64_t>::max();
  for (size_t i = 0; i < bounds.size(); ++i) {
    const uint64_t upper_bits = std::bit_cast<uint32_t>(bounds[i].upper + bounds[i].missing);
    most_promising = std::min(most_promising, upper_bits << 32 | i);
  }
  const auto first = static_cast<uint32_t>(most_promising);

  const EntropyTable& table = fold_->entropy();
  const double rows = InRows(node_.weight());
  double max_entropy = kInfinity;
  if (criterion == Criterion::kGain) {
    max_entropy = table.XLogX(node_.weight()) - kEpsilon * rows;
    for (size_t i = 0; i < node_.class_count(); ++i) max_entropy -= table.XLogX(node_.weight(i));

    // Often the bounds leave only one split that can be the best, and there is nothing to scan.
    const float upper = bounds[first].upper;
    const auto contenders = std::ranges::count_if(bounds, [=](const SplitBounds::Bounds& each) {
      return each.lower + each.missing <= upper;
    });
    // A numeric feature's cut is chosen on the rows that have a value, so with others it may miss
    // the upper bound.
    const bool is_attained =
        !histogram[first].has_missing || (bounds[first].spread && !histogram[first].numeric);
    if (contenders == 1 && upper < max_entropy && is_attained &&
        histogram[first].layout != BinLayout::kQuantiles) {
      if (!histogram[first].numeric) return Candidate{.feature = features[first]};
      const uint64_t edge_mask =
          bounds_.EdgesBelow(bounds[first], histogram[first].block_count, upper);
      if (std::has_single_bit(edge_mask)) {
        const uint32_t threshold = histogram[first].edges[std::countr_zero(edge_mask)];
        return Candidate{
            features[first], threshold,
            histogram[first].layout == BinLayout::kPerValue ? threshold - 1 : kMissing};
      }
    }
  }

  std::optional<Candidate> best;
  const auto consider = [&](size_t i) {
    const double tie = best && features[i] < best->feature ? kNoise * rows : -kNoise * rows;
    const double to_beat = best ? best->entropy + tie : max_entropy;
    if (double{bounds[i].lower} + bounds[i].missing >= to_beat) return;
    std::optional<Candidate> candidate =
        Scan(features[i], histogram[i], bounds[i], to_beat - bounds[i].missing);
    if (!candidate) return;
    if (criterion == Criterion::kStump) {
      if (!histogram[i].numeric) ChooseStumpValue(*candidate);
      candidate->entropy += table.Entropy(scan_.missing());
    } else if (scan_.missing_weight() > 0) {
      candidate->entropy = SpreadEntropy();
    }
    if (candidate->entropy < to_beat) best = candidate;
  };
  consider(first);
  for (size_t i = 0; i < bounds.size(); ++i) {
    if (i != first) consider(i);
  }
  return best;
}

bool SplitScanner::Varies(uint32_t feature) const {
  const Codes codes = fold_->codes(feature);
  // kMissing is the highest unsigned number and a negative signed one, so neither end takes it.
  uint32_t lowest = kMissing;
  int32_t highest = 0;
  for (const WeightedRow& row : node_.rows()) {
    lowest = std::min(lowest, codes[row.row]);
    highest = std::max(highest, static_cast<int32_t>(codes[row.row]));
  }
  return lowest < static_cast<uint32_t>(highest);
}

// For a node of two rows: the first feature on which both have a value and differ.
std::optional<Candidate> SplitScanner::SeparateTwoRows(std::span<const uint32_t> features) const {
  if (!node_.whole()) return std::nullopt;
  uint32_t first = kMissing;
  const auto codes_of = [this](uint32_t feature) {
    const Codes codes = fold_->codes(feature);
    return std::pair<uint32_t, uint32_t>(
        std::minmax(codes[node_.rows()[0].row], codes[node_.rows()[1].row]));
  };
  for (const uint32_t feature : features) {
    const auto [below, above] = codes_of(feature);
    first =
        std::min(first, feature | -static_cast<uint32_t>((below == above) | (above == kMissing)));
  }
  if (first == kMissing) return std::nullopt;
  const auto [below, above] = codes_of(first);
  return Candidate{first, above, below};
}

// May miss splits whose entropy is not below `to_beat`.
std::optional<Candidate> SplitScanner::Scan(uint32_t feature, const Histograms::Feature& histogram,
                                            const SplitBounds::Bounds& bounds, double to_beat) {
  if (!histogram.numeric) return scan_.Values(feature, histogram);
  const bool by_quantile = histogram.layout == BinLayout::kQuantiles;
  if (histogram.layout == BinLayout::kNone || !(by_quantile || histograms_.exact())) {
    return scan_.AllCuts(feature, {});
  }
  uint64_t edge_mask = 0;
  if (bounds.spread) {
    // The cut is chosen on the rows that have a value.
    const SplitBounds::Bounds& known =
        known_bounds_.Compute(node_, histograms_, {&histogram, 1}, /*may_spread=*/false).front();
    edge_mask = known_bounds_.EdgesBelow(known, histogram.block_count, known.upper);
  } else {
    edge_mask = bounds_.EdgesBelow(bounds, histogram.block_count,
                                   std::min(static_cast<float>(to_beat), bounds.upper));
  }
  return by_quantile ? scan_.CutsInBins(feature, histogram, edge_mask)
                     : scan_.CutsAtEdges(feature, histogram, edge_mask);
}

Question SplitScanner::MakeQuestion(const Candidate& candidate, MidpointGoes side) const {
  const Column& column = fold_->features()[candidate.feature];
  const Codes codes = fold_->codes(candidate.feature);
  if (!column.numeric()) return {.column = &column, .codes = codes, .feature = candidate.feature};
  const auto between = [&](uint32_t below, uint32_t above) {
    const double midpoint = Midpoint(column, below, above, side);
    return Question{&column, codes, FirstCodeAbove(column, below, above, midpoint),
                    candidate.feature, midpoint};
  };
  if (candidate.below != kMissing) return between(candidate.below, candidate.threshold);
  // Finds the node's nearest codes on both sides. After subtracting the threshold, the codes below
  // it wrap around to the highest numbers, so the maximum is the nearest below and the minimum is
  // the nearest above. Missing values fall between the two.
  uint32_t above = kMissing;
  uint32_t below = 0;
  for (const WeightedRow& row : node_.rows()) {
    above = std::min(above, codes[row.row] - candidate.threshold);
    below = std::max(below, codes[row.row] - candidate.threshold);
  }
  return between(below + candidate.threshold, above + candidate.threshold);
}

// The last scan's entropy once the rows without a value are shared among its branches.
double SplitScanner::SpreadEntropy() const {
  const auto known_weight = static_cast<double>(node_.weight() - scan_.missing_weight());
  double entropy = 0;
  scan_.ForEachBranch([&](uint32_t, std::span<const Weight> weights) {
    const double share = static_cast<double>(TotalWeight(weights)) / known_weight;
    ClassWeights completed;
    for (size_t i = 0; i < weights.size(); ++i) {
      completed[i] =
          weights[i] + static_cast<Weight>(share * static_cast<double>(scan_.missing()[i]));
    }
    entropy += fold_->entropy().Entropy({completed.data(), weights.size()});
  });
  return entropy;
}

// Chooses the nominal value that is best set against all the others.
void SplitScanner::ChooseStumpValue(Candidate& candidate) const {
  const double tolerance = kNoise * InRows(node_.weight());
  candidate.entropy = kInfinity;
  scan_.ForEachBranch([&](uint32_t value, std::span<const Weight> weights) {
    ClassWeights rest;
    std::ranges::transform(scan_.known(), weights, rest.begin(), std::minus());
    const double entropy =
        fold_->entropy().Entropy(weights) + fold_->entropy().Entropy({rest.data(), weights.size()});
    if (entropy < candidate.entropy + (value < candidate.threshold ? tolerance : -tolerance)) {
      candidate.threshold = value;
      candidate.entropy = entropy;
    }
  });
}

}  // namespace forewarn
