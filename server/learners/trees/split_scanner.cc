#include "server/learners/trees/split_scanner.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace forewarn {

void SplitScanner::SetFold(const Fold& fold) {
  fold_ = &fold;
  probes_.SetFold(fold);
  scan_.SetFold(fold);
  nominal_features_.clear();
  for (const uint32_t feature : fold.all_features()) {
    if (!fold.features()[feature].numeric()) nominal_features_.push_back(feature);
  }
}

// The most promising feature is scanned first, which sets a bar that few others can reach. Either
// criterion is at least the entropy of the rows with a value plus that of the rows without.
std::optional<Candidate> SplitScanner::Best(std::span<const uint32_t> features,
                                            Criterion criterion) {
  if (features.empty()) return std::nullopt;
  if (criterion == Criterion::kGain && node_.rows().size() == 2) {
    if (const std::optional<Candidate> flawless = FindFlawless(features)) return flawless;
  }
  const std::span<const Probes::Feature> probed = probes_.Count(node_, features);
  const std::span<const SplitScreen::Reading> readings = screen_.Read(node_, probes_, probed);
  // A non-negative float orders like its bits.
  uint64_t most_promising = std::numeric_limits<uint64_t>::max();
  for (size_t i = 0; i < readings.size(); ++i) {
    const uint64_t promise = std::bit_cast<uint32_t>(readings[i].ceiling + readings[i].missing);
    most_promising = std::min(most_promising, promise << 32 | i);
  }
  const auto first = static_cast<uint32_t>(most_promising);

  const EntropyTable& table = fold_->entropy();
  const double rows = InRows(node_.weight());
  double least_gainful = kInfinity;
  if (criterion == Criterion::kGain) {
    least_gainful = table.XLogX(node_.weight()) - kEpsilon * rows;
    for (size_t i = 0; i < node_.class_count(); ++i) least_gainful -= table.XLogX(node_.weight(i));

    // Often the screen leaves one split standing, and there is nothing to scan.
    const float ceiling = readings[first].ceiling;
    const auto contenders = std::ranges::count_if(readings, [=](const SplitScreen::Reading& each) {
      return each.floor + each.missing <= ceiling;
    });
    if (contenders == 1 && ceiling < least_gainful && !probed[first].has_missing &&
        probed[first].layout != ProbeLayout::kBuckets) {
      if (!probed[first].numeric) return Candidate{.feature = features[first]};
      const uint64_t lanes =
          screen_.LanesBelow(readings[first], probed[first].probe_count, ceiling);
      if (std::has_single_bit(lanes)) {
        const uint32_t limit = probed[first].limits[std::countr_zero(lanes)];
        return Candidate{features[first], limit,
                         probed[first].layout == ProbeLayout::kValues ? limit - 1 : kMissing};
      }
    }
  }

  std::optional<Candidate> best;
  const auto consider = [&](size_t i) {
    const double tie = best && features[i] < best->feature ? kNoise * rows : -kNoise * rows;
    const double bar = best ? best->entropy + tie : least_gainful;
    if (double{readings[i].floor} + readings[i].missing >= bar) return;
    std::optional<Candidate> candidate =
        Scan(features[i], probed[i], readings[i], bar - readings[i].missing);
    if (!candidate) return;
    if (criterion == Criterion::kStump) {
      if (!probed[i].numeric) ChooseStumpValue(*candidate);
      candidate->entropy += table.Entropy(scan_.missing());
    } else if (scan_.missing_weight() > 0) {
      candidate->entropy = SpreadEntropy();
    }
    if (candidate->entropy < bar) best = candidate;
  };
  consider(first);
  for (size_t i = 0; i < readings.size(); ++i) {
    if (i != first) consider(i);
  }
  return best;
}

// For a node of two rows: the first feature on which both have a value and differ.
std::optional<Candidate> SplitScanner::FindFlawless(std::span<const uint32_t> features) const {
  if (!node_.whole()) return std::nullopt;
  uint32_t first = kMissing;
  const auto codes_of = [this](uint32_t feature) {
    const std::span<const uint32_t> codes = fold_->features()[feature].codes();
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

// May miss splits whose entropy is not below `bar`.
std::optional<Candidate> SplitScanner::Scan(uint32_t feature, const Probes::Feature& probed,
                                            const SplitScreen::Reading& reading, double bar) {
  if (!probed.numeric) return scan_.Values(feature, probed);
  const bool bucketed = probed.layout == ProbeLayout::kBuckets;
  if (probed.layout == ProbeLayout::kNone || !(bucketed || probes_.exact())) {
    return scan_.AllCuts(feature, {});
  }
  const uint64_t lanes = screen_.LanesBelow(reading, probed.probe_count,
                                            std::min(static_cast<float>(bar), reading.ceiling));
  return bucketed ? scan_.Buckets(feature, probed, lanes) : scan_.Limits(feature, probed, lanes);
}

Question SplitScanner::Ask(const Candidate& candidate, MidpointGoes side) const {
  const Column& column = fold_->features()[candidate.feature];
  if (!column.numeric()) return {&column};
  if (candidate.below != kMissing) {
    return {&column, MidpointThreshold(column, candidate.below, candidate.limit, side)};
  }
  // Measured from the limit, codes below it wrap around to the top, and missing ones lie between.
  const uint32_t* codes = column.codes().data();
  uint32_t above = kMissing;
  uint32_t below = 0;
  for (const WeightedRow& row : node_.rows()) {
    above = std::min(above, codes[row.row] - candidate.limit);
    below = std::max(below, codes[row.row] - candidate.limit);
  }
  return {&column,
          MidpointThreshold(column, below + candidate.limit, above + candidate.limit, side)};
}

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

void SplitScanner::ChooseStumpValue(Candidate& candidate) const {
  const double tolerance = kNoise * InRows(node_.weight());
  candidate.entropy = kInfinity;
  scan_.ForEachBranch([&](uint32_t value, std::span<const Weight> weights) {
    ClassWeights rest;
    std::ranges::transform(scan_.known(), weights, rest.begin(), std::minus());
    const double entropy =
        fold_->entropy().Entropy(weights) + fold_->entropy().Entropy({rest.data(), weights.size()});
    if (entropy < candidate.entropy + (value < candidate.limit ? tolerance : -tolerance)) {
      candidate.limit = value;
      candidate.entropy = entropy;
    }
  });
}

}  // namespace forewarn
