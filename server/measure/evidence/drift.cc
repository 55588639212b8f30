#include "server/measure/evidence/drift.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "proto/limits.h"
#include "server/measure/evidence/drift_causes.h"
#include "server/measure/row_errors.h"

namespace forewarn {
namespace {

// The k-th checkpoint may raise a false alarm with this chance divided by k, which adds up to 4.7%
// over a campaign of 20,000 samples.
constexpr double kFalseAlarmRisk = 0.008;

enum class Direction { kRise, kFall };

double ChangeIn(Direction direction, Tally before, Tally after) {
  return direction == Direction::kRise ? Excess(after, before) : Excess(before, after);
}

struct ChangePoint {
  Row onset = 0;
  Tally before;
  // In standard errors.
  double size = 0;
};

// The row that best divides the errors into two rates.
ChangePoint FindChangePoint(const RowErrors& errors, std::span<const double> weights,
                            Direction direction) {
  const Tally all = SumErrors(errors, weights);
  ChangePoint best;
  Tally before;
  for (Row row = 0; row < errors.size(); ++row) {
    if (!IsTested(errors[row])) continue;
    // A stretch of higher errors begins with a high one, which spares most rows the logarithms.
    if ((errors[row] > all.rate()) == (direction == Direction::kRise)) {
      const double size = ChangeIn(direction, before, all - before);
      if (size > best.size) best = {row, before, size};
    }
    before.Add(errors[row], weights[row]);
  }
  return best;
}

// One learner's errors in each forward test, the latest fit first, and then in cross-validation.
std::vector<RowErrors> AllErrors(const CrossValidation& validation, const ForwardTests& forward,
                                 size_t learner) {
  std::vector<RowErrors> series;
  for (size_t fit = forward.splits.size(); fit-- > 0;) {
    series.push_back(forward.Errors(validation.table, learner, fit));
  }
  series.push_back(CountRowErrors(validation.table, validation.splits, validation.trials[learner]));
  return series;
}

std::vector<RowErrors> BestLearnersErrors(const CrossValidation& validation,
                                          const ForwardTests& forward,
                                          std::span<const double> weights) {
  std::vector<RowErrors> best;
  double least = std::numeric_limits<double>::infinity();
  for (size_t l = 0; l < validation.learners.size(); ++l) {
    if (validation.learners[l].role == LearnerRole::kOptIn) continue;
    std::vector<RowErrors> series = AllErrors(validation, forward, l);
    const double sum =
        SumErrors(series.front(), weights).rate() + SumErrors(series.back(), weights).rate();
    if (sum >= least) continue;
    least = sum;
    best = std::move(series);
  }
  return best;
}

v1::Drift DescribeChange(const FairSamples& samples, Row onset, Tally before, Tally latest) {
  v1::Drift drift;
  drift.set_latest_sample_count(samples.all_count() - samples.CountBefore(onset));
  drift.set_first_sample_id(samples.table().ids()[onset]);
  drift.set_latest_error(latest.rate());
  drift.set_earlier_error(before.rate());
  return drift;
}

}  // namespace

// Looks for a rise in each forward test and then in cross-validation. Last, it looks for a fall in
// cross-validation: after an early change, the old rows are the ones that err.
v1::Drift FindDrift(const CrossValidation& validation, const ForwardTests& forward) {
  if (forward.splits.empty()) return {};
  const Table& table = validation.table;
  const std::vector<double> weights = PartWeights(validation);
  const std::vector<RowErrors> series = BestLearnersErrors(validation, forward, weights);
  const RowErrors& latest_fit = series.front();

  // Trying every row of a series is about as likely to mislead as this many separate tests.
  const double tests = series.size() * std::log2(table.row_count());
  const double checkpoint = std::max(1.0, 1.0 * table.row_count() / kCheckpointStep);
  const double critical = CriticalExcess(kFalseAlarmRisk / checkpoint / tests);

  for (size_t i = 0; i <= series.size(); ++i) {
    const Direction direction = i < series.size() ? Direction::kRise : Direction::kFall;
    const auto [onset, before, size] =
        FindChangePoint(series[std::min(i, series.size() - 1)], weights, direction);
    // A change that has passed, or that the latest fit has learnt, is of no concern.
    const Tally latest = SumErrors(latest_fit, weights, onset);
    if (size < critical || ChangeIn(direction, before, latest) < CriticalExcess(kFalseAlarmRisk)) {
      continue;
    }

    v1::Drift drift = DescribeChange(validation.samples, onset, before, latest);
    for (std::string& name : FindMovedFeatures(table, weights, onset)) {
      drift.add_moved_features(std::move(name));
    }
    drift.set_improved(direction == Direction::kFall);
    drift.set_significant(direction == Direction::kRise);
    if (drift.significant()) {
      drift.set_lot(FindErringLot(table, series[i], weights, onset, before.rate()));
    }
    return drift;
  }
  const Row start = forward.splits.back().train.size();
  return DescribeChange(validation.samples, start, SumErrors(series.back(), weights, 0, start),
                        SumErrors(latest_fit, weights));
}

}  // namespace forewarn
