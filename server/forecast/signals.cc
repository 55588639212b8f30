#include "server/forecast/signals.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "server/forecast/curve.h"
#include "server/forecast/neighbors.h"
#include "server/table/groups.h"
#include "server/table/random.h"

namespace forewarn {
namespace {

// Two rounds of four folds test each row twice for a tenth of cross-validation's training.
std::vector<Split> EarlySplits(std::span<const Row> leaders, uint64_t seed) {
  std::vector<Split> splits;
  for (const int round : {1, 2}) {
    for (Split& split : FoldSplits(leaders, DeriveSeed(seed, round), 4, leaders.size() / 8)) {
      splits.push_back(std::move(split));
    }
  }
  return splits;
}

Split TestOnTrainingRows(uint32_t row_count) {
  std::vector<Row> rows(row_count);
  std::iota(rows.begin(), rows.end(), 0);
  return {rows, rows};
}

// The RBF machine does not remember every row, but a fit on all of them takes too long.
bool GetsTrainingError(const LearnerKind& learner) {
  return learner.name != "nearest_neighbor" && learner.name != "random_forest" &&
         learner.name != "rbf_svm";
}

double WeightedGuessError(const Table& table) {
  const std::vector<double> weights = ShotWeights(table);
  std::vector<double> totals(table.class_count());
  for (Row row = 0; row < weights.size(); ++row)
    totals[table.labels().codes()[row]] += weights[row];
  return 1 - std::ranges::max(totals) / std::accumulate(totals.begin(), totals.end(), 0.0);
}

}  // namespace

absl::Status AddSignals(const CrossValidation& validation, uint64_t seed, const Effort& effort,
                        v1::Measurement& measurement) {
  const Table& table = validation.table;
  const auto add_errors = [&](const char* name, const std::vector<Split>& splits,
                              std::span<const LearnerKind> learners, int stream) {
    const auto errors = MeasureErrors(table, splits, learners, DeriveSeed(seed, stream), effort);
    for (size_t l = 0; errors.ok() && l < learners.size(); ++l) {
      const auto learner = std::ranges::find(*measurement.mutable_learners(), learners[l].name,
                                             &v1::LearnerMeasurement::learner);
      (*learner->mutable_signals())[name] = (*errors)[l];
    }
    return errors.status();
  };
  std::vector<LearnerKind> forgetful;
  std::ranges::copy_if(validation.learners, std::back_inserter(forgetful), GetsTrainingError);
  absl::Status status =
      add_errors(kEarlyError, EarlySplits(validation.leaders, seed), validation.learners, 1);
  status.Update(add_errors(kTrainingError, {TestOnTrainingRows(table.row_count())}, forgetful, 4));

  auto& signals = *measurement.mutable_signals();
  signals[kFeatureCount] = table.features().size();
  if (table.parts().cardinality() > 0) signals[kGuessError] = WeightedGuessError(table);
  signals[kGrain] = MeasureGrain(table, validation.leaders, seed);
  if (const auto rates = MeasureDisagreement(table, validation.leaders, effort.stop)) {
    const auto mean = [&](int first, int last) {
      return std::accumulate(&(*rates)[first - 1], rates->data() + last, 0.0) / (last - first + 1);
    };
    signals[kNearestDisagreement] = mean(1, 1);
    signals[kCloseDisagreement] = mean(3, 4);
    signals[kFarDisagreement] = mean(9, 16);
  }
  return effort.stop.stop_requested() ? absl::CancelledError("the measurement was stopped")
                                      : status;
}

}  // namespace forewarn
