#include "server/measure/signals.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "common/random.h"
#include "server/measure/column_detail.h"
#include "server/measure/curve.h"
#include "server/measure/neighbors.h"
#include "server/measure/shared_values.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

// Two rounds of four folds test each row twice for a tenth of cross-validation's training.
std::vector<Split> EarlySplits(std::span<const Row> group_of, uint64_t seed) {
  std::vector<Split> splits;
  for (const int round : {1, 2}) {
    for (Split& split : FoldSplits(group_of, DeriveSeed(seed, round), 4, group_of.size() / 8)) {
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

double WeightedGuessError(const CrossValidation& validation) {
  const std::vector<double> totals =
      WeighClasses(validation.table, RowWeights(validation.table, validation.group_of));
  return 1 - std::ranges::max(totals) / std::accumulate(totals.begin(), totals.end(), 0.0);
}

void AddSimilarity(const CrossValidation& validation, uint64_t seed, const std::stop_token& stop,
                   v1::Measurement& measurement) {
  const Table& table = validation.table;
  auto& signals = *measurement.mutable_signals();
  const ColumnDetail detail = MeasureColumnDetail(table, validation.group_of, seed);
  signals[kGrain] = detail.grain;
  if (const auto rates = MeasureDisagreement(table, validation.group_of, detail.relevance, stop)) {
    signals[kNearestDisagreement] = rates->nearest;
    signals[kCloseDisagreement] = rates->close;
    signals[kFarDisagreement] = rates->far;
    signals[kTightDisagreement] = rates->tight;
  }
  const SharedValues shared = MeasureSharedValues(table, validation.group_of, stop);
  signals[kKinDisagreement] = shared.kin_disagreement;
  signals[kTwinDisagreement] = shared.twin_disagreement;
  signals[kLogCells] = shared.log_cells;
}

}  // namespace

absl::Status AddSignals(const CrossValidation& validation, uint64_t seed, const Effort& effort,
                        v1::Measurement& measurement) {
  const Table& table = validation.table;
  const auto add_errors = [&](const char* name, const std::vector<Split>& splits,
                              std::span<const LearnerKind> learners, int stream) {
    const auto errors = MeasureErrors(table, validation.group_of, splits, learners,
                                      DeriveSeed(seed, stream), effort);
    for (size_t l = 0; errors.ok() && l < learners.size(); ++l) {
      const auto learner = std::ranges::find(*measurement.mutable_learners(), learners[l].name,
                                             &v1::LearnerMeasurement::learner);
      (*learner->mutable_signals())[name] = (*errors)[l];
    }
    return errors.status();
  };
  std::vector<LearnerKind> forgetful;
  std::ranges::copy_if(validation.learners, std::back_inserter(forgetful),
                       &LearnerKind::has_training_error);
  absl::Status status =
      add_errors(kEarlyError, EarlySplits(validation.group_of, seed), validation.learners, 1);
  status.Update(add_errors(kTrainingError, {TestOnTrainingRows(table.row_count())}, forgetful, 4));

  auto& signals = *measurement.mutable_signals();
  signals[kFeatureCount] = table.features().size();
  signals[kGuessError] = WeightedGuessError(validation);
  AddSimilarity(validation, seed, effort.stop, measurement);
  return effort.stop.stop_requested() ? absl::CancelledError("the measurement was stopped")
                                      : status;
}

}  // namespace forewarn
