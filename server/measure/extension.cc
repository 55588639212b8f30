#include "server/measure/extension.h"

#include <algorithm>

#include "common/status_macros.h"
#include "proto/limits.h"
#include "proto/origin.h"
#include "server/measure/forward_tests.h"
#include "server/measure/learner_choice.h"
#include "server/measure/measure.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

// In standard errors. A false alarm only costs a full measurement, so this is far laxer than drift.
constexpr double kSuspiciousExcess = 2.5;

bool Differ(Tally a, Tally b) { return std::max(Excess(a, b), Excess(b, a)) > kSuspiciousExcess; }

Tally LatestForwardErrors(const v1::Measurement& measurement, int learner) {
  const v1::ForwardTest& test = *measurement.forward_tests().rbegin();
  return SumOfBlocks(test, learner, 0, test.part_counts_size());
}

// The standard learner with the lowest sum of cross-validated and latest forward error.
int LearnerToTest(const v1::Measurement& measurement) {
  const auto cost = [&](int l) {
    return measurement.learners(l).error() + LatestForwardErrors(measurement, l).rate();
  };
  int best = 0;
  for (int l = 1; l < measurement.learners_size(); ++l) {
    if (!IsOptIn(measurement.learners(l).learner()) && cost(l) < cost(best)) best = l;
  }
  return best;
}

}  // namespace

// Round sizes are the ones that people plan for and compare, so the steps go 100, 200, 500, 1,000.
int BaseSize(int sample_count) {
  int step = kCheckpointStep;
  for (int decade = kCheckpointStep; decade <= sample_count / 10; decade *= 10) {
    for (const int factor : {1, 2, 5}) {
      if (factor * decade <= sample_count / 10) step = factor * decade;
    }
  }
  return std::max(sample_count / step * step, NeverSkippedUpTo(sample_count));
}

absl::StatusOr<std::optional<v1::Measurement>> Extend(v1::Measurement base, const Table& table,
                                                      const v1::Settings& settings,
                                                      const Effort& effort) {
  const int base_size = base.sample_count();
  const std::vector<Row> group_of = FindGroups(table);
  const Split split = SplitAt(group_of, base_size);
  if (std::ranges::any_of(table.origins().subspan(base_size), IsPicked) ||
      base.forward_tests().empty() ||
      base.classes_size() != static_cast<int>(table.class_count()) || split.test.empty()) {
    return std::nullopt;
  }

  const int learner = LearnerToTest(base);
  const LearnerKind* kind = FindLearner(base.learners(learner).learner());
  FOREWARN_ASSIGN_OR_RETURN(
      const std::vector<Trials> trials,
      RunTrials(table, {&split, 1}, {kind, 1},
                {settings.seed(), {}, {base.learners(learner).prior_correction()}}, effort));
  const RowErrors errors = CountRowErrors(table, {&split, 1}, trials.front());
  std::vector<double> weights = RowWeights(table, group_of);
  for (Row row = 0; row < weights.size(); ++row) {
    if (table.is_picked(row)) weights[row] = 0;
  }

  // The label counts must be as expected too, or defects that were sent to settle a verdict would
  // go unheeded. The last block is tested by itself, to catch a sudden change at once.
  const auto commonest =
      std::ranges::max_element(base.classes(), {}, &v1::ClassCount::sample_count);
  const RowErrors others = GuessErrors(table, commonest - base.classes().begin());
  const Tally usual_others = SumErrors(others, weights, 0, base_size);
  for (const Row first : {static_cast<Row>(base_size), table.row_count() - kCheckpointStep}) {
    if (Differ(SumErrors(errors, weights, first), LatestForwardErrors(base, learner)) ||
        Differ(SumErrors(others, weights, first), usual_others)) {
      return std::nullopt;
    }
  }

  base.set_base_size(base_size);
  base.set_sample_count(table.row_count());
  v1::Drift& drift = *base.mutable_evidence()->mutable_drift();
  drift.set_latest_sample_count(drift.latest_sample_count() + table.row_count() - base_size);
  return base;
}

}  // namespace forewarn
