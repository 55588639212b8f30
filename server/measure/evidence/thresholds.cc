#include "server/measure/evidence/thresholds.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "common/statistics.h"

namespace forewarn {
namespace {

constexpr int kSliceCount = 5;

// Thresholds follow each mistake's rate from a half down to this, by factors of √2, and then to 0.
constexpr double kSmallestRate = 0.0005;

// Ascending thresholds, each halfway between two neighbouring scores. Both lists are ascending.
std::vector<float> ChooseThresholds(std::span<const float> defective, std::span<const float> good) {
  std::vector<float> scores = {-1, 2};
  scores.insert(scores.begin() + 1, defective.size() + good.size(), 0);
  std::ranges::merge(defective, good, scores.begin() + 1);
  std::vector<float> thresholds = {0.5};
  const auto add_below = [&](std::vector<float>::iterator above) {
    const float below = above[-1];
    const float middle = std::clamp((below + *above) / 2, 0.0F, std::nextafter(1.0F, 2.0F));
    thresholds.push_back(middle > below ? middle : *above);
  };
  const auto add_rate = [&](double rate) {
    const float last_caught = defective.rbegin()[static_cast<size_t>(rate * defective.size())];
    add_below(std::ranges::upper_bound(scores, last_caught));
    add_below(std::ranges::lower_bound(scores, good[static_cast<size_t>(rate * good.size())]));
  };
  double rate = 0.5;
  while (rate > kSmallestRate) add_rate(std::exchange(rate, rate / std::numbers::sqrt2));
  add_rate(0);
  std::ranges::sort(thresholds);
  thresholds.erase(std::ranges::unique(thresholds).begin(), thresholds.end());
  return thresholds;
}

// Deals out good and defective parts in turn, so that every slice has its share of each.
std::vector<uint8_t> SliceRows(const CrossValidation& validation, uint32_t good_class) {
  std::vector<uint8_t> slices(validation.group_of.size());
  std::array<uint32_t, 2> dealt = {};
  for (Row row = 0; row < slices.size(); ++row) {
    const Row group = validation.group_of[row];
    const bool good = validation.table.labels().codes()[row] == good_class;
    slices[row] = group == row ? dealt[good]++ % kSliceCount : slices[group];
  }
  return slices;
}

// Parts by how many thresholds their score reaches.
struct Histograms {
  explicit Histograms(size_t threshold_count)
      : defective(threshold_count + 1),
        good(defective),
        misnamed(defective),
        fair_defects(defective) {}

  std::vector<double> defective;
  std::vector<double> good;
  std::vector<double> misnamed;
  std::vector<double> fair_defects;
};

// Adds the parts that each threshold rejects to `counts`, and returns all parts.
int CountRejected(std::span<const double> histogram,
                  google::protobuf::RepeatedField<int32_t>& counts) {
  double sum = 0;
  for (const double parts : histogram.first(histogram.size() - 1)) {
    counts.Add(std::lround(kCountsPerPart * (sum += parts)));
  }
  return std::lround(kCountsPerPart * (sum + histogram.back()));
}

// The same for the parts that each threshold passes.
int CountPassed(std::span<const double> histogram,
                google::protobuf::RepeatedField<int32_t>& counts) {
  const int parts = CountRejected(histogram, counts);
  for (int32_t& count : counts) count = parts - count;
  return parts;
}

// How much more the rate of one side's rejections varies between fits than counting explains, at
// each threshold. Some learners' scores mean something else after every fit.
void MeasureInflations(std::span<const Histograms> fits, std::vector<double> Histograms::*side,
                       double parts, google::protobuf::RepeatedField<float>& inflations) {
  const size_t threshold_count = (fits.front().*side).size() - 1;
  std::vector<Tally> rates(threshold_count);
  std::vector<Tally> squares(threshold_count);
  for (const Histograms& fit : fits) {
    const std::vector<double>& histogram = fit.*side;
    const double tested = std::accumulate(histogram.begin(), histogram.end(), 0.0);
    double rejected = 0;
    for (size_t i = 0; tested > 0 && i < threshold_count; ++i) {
      rejected += histogram[i];
      rates[i].Add(rejected / tested, tested);
      squares[i].Add(std::pow(rejected / tested, 2), tested);
    }
  }
  for (size_t i = 0; i < threshold_count; ++i) {
    const double rate = rates[i].rate();
    const double seen = (squares[i].rate() - rate * rate) * parts * parts;
    inflations.Add(Inflation(seen, rate * (1 - rate) * parts));
  }
}

}  // namespace

void CountAtThresholds(const CrossValidation& validation, std::span<const double> weights,
                       const Trials& trials, uint32_t good_class, v1::LearnerEvidence& evidence) {
  const auto labels = validation.table.labels().codes();
  const auto for_each_answer = [&](auto visit) {
    for (size_t fit = 0; fit < trials.size(); ++fit) {
      const std::vector<Row>& rows = validation.splits[fit].test;
      for (size_t i = 0; i < rows.size(); ++i) {
        visit(fit, rows[i], std::clamp(trials[fit].scores[i], 0.0F, 1.0F),
              trials[fit].alternatives[i]);
      }
    }
  };
  const auto for_each_fair_defect = [&](auto visit) {
    for (size_t fit = 0; validation.tests_fair_defects && fit < trials.size(); ++fit) {
      size_t place = validation.splits[fit].test.size();
      for (const auto& defect : validation.samples.FairDefectsOf(validation.splits[fit])) {
        visit(fit, defect, std::clamp(trials[fit].scores[place++], 0.0F, 1.0F));
      }
    }
  };
  std::vector<float> defective;
  std::vector<float> good;
  for_each_answer([&](size_t, Row row, float score, uint32_t) {
    (labels[row] == good_class ? good : defective).push_back(score);
  });
  const double repeats = static_cast<double>(defective.size() + good.size()) /
                         std::ranges::count_if(weights, [](double weight) { return weight > 0; });
  for_each_fair_defect([&](size_t, const auto&, float score) { defective.push_back(score); });
  if (defective.empty() || good.empty()) return;
  std::ranges::sort(defective);
  std::ranges::sort(good);
  const std::vector<float> thresholds = ChooseThresholds(defective, good);
  evidence.mutable_thresholds()->Assign(thresholds.begin(), thresholds.end());

  const std::vector<uint8_t> slice_of_row = SliceRows(validation, good_class);
  std::vector<Histograms> slices(kSliceCount, Histograms(thresholds.size()));
  std::vector<Histograms> fits(trials.size(), Histograms(thresholds.size()));
  std::array<double, 2> parts = {};
  const auto count_reached = [&](float score) {
    return std::ranges::upper_bound(thresholds, score) - thresholds.begin();
  };
  for_each_fair_defect([&](size_t fit, const FairSamples::FairDefect& defect, float score) {
    const double weight = defect.weight / repeats;
    parts[0] += weight;
    slices[defect.part % kSliceCount].fair_defects[count_reached(score)] += weight;
    fits[fit].defective[count_reached(score)] += weight;
  });
  for_each_answer([&](size_t fit, Row row, float score, uint32_t defect) {
    Histograms& slice = slices[slice_of_row[row]];
    const size_t reached = count_reached(score);
    const bool is_good = labels[row] == good_class;
    const double weight = weights[row] / repeats;
    parts[is_good] += weight;
    (is_good ? slice.good : slice.defective)[reached] += weight;
    (is_good ? fits[fit].good : fits[fit].defective)[reached] += weight;
    if (!is_good && defect != labels[row]) slice.misnamed[reached] += weight;
  });
  MeasureInflations(fits, &Histograms::defective, parts[0], *evidence.mutable_escape_inflations());
  MeasureInflations(fits, &Histograms::good, parts[1], *evidence.mutable_overkill_inflations());
  for (const Histograms& slice : slices) {
    v1::ThresholdCounts& counts = *evidence.add_slices();
    counts.set_good_parts(CountRejected(slice.good, *counts.mutable_overkills()));
    counts.set_defective_parts(CountPassed(slice.defective, *counts.mutable_escapes()));
    if (validation.tests_fair_defects && validation.samples.fair_defect_parts() > 0) {
      counts.set_fair_defect_parts(
          CountPassed(slice.fair_defects, *counts.mutable_fair_defect_escapes()));
    }
    if (validation.table.class_count() > 2)
      CountRejected(slice.misnamed, *counts.mutable_mistypes());
  }
}

}  // namespace forewarn
