#include "server/measure/signals.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "common/statistics.h"
#include "common/status_macros.h"
#include "server/measure/curve.h"
#include "server/measure/neighbors.h"
#include "server/measure/relevance.h"
#include "server/measure/serial_correlation.h"
#include "server/measure/shared_values.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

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

void AddSerialCorrelations(const CrossValidation& validation, std::span<const float> relevance,
                           v1::Measurement& measurement) {
  const Table& table = validation.table;
  // Only rows with the same part ID are skipped. Inferred near-copies count as correlation, because
  // the undetected ones among them make cross-validation too hopeful.
  Tally mean;
  for (size_t f = 0; f < table.features().size(); ++f) {
    mean.Add(SerialCorrelation(table.features()[f], table.parts().codes()), relevance[f]);
  }
  auto& signals = *measurement.mutable_signals();
  signals[kFeatureCorrelation] = mean.rate();
  signals[kLabelCorrelation] = SerialCorrelation(table.labels(), validation.group_of);
}

void AddSimilarity(const CrossValidation& validation, std::span<const float> relevance,
                   const std::stop_token& stop, v1::Measurement& measurement) {
  const Table& table = validation.table;
  auto& signals = *measurement.mutable_signals();
  if (const auto rates = MeasureDisagreement(table, validation.group_of, relevance, stop)) {
    signals[kNearestDisagreement] = rates->nearest;
    signals[kCloseDisagreement] = rates->close;
    signals[kTightDisagreement] = rates->tight;
  }
  const SharedValues shared = MeasureSharedValues(table, validation.group_of, stop);
  signals[kSharedValueDisagreement] = shared.disagreement;
  signals[kDuplicateDisagreement] = shared.duplicate_disagreement;
  signals[kLogCombinations] = shared.log_combinations;
}

}  // namespace

absl::Status AddSignals(const CrossValidation& validation, uint64_t seed, const Effort& effort,
                        v1::Measurement& measurement) {
  const Table& table = validation.table;
  std::vector<LearnerKind> forgetful;
  std::ranges::copy_if(validation.learners, std::back_inserter(forgetful),
                       &LearnerKind::has_training_error);
  const Split split = TestOnTrainingRows(table.row_count());
  FOREWARN_ASSIGN_OR_RETURN(
      const std::vector<Trials> trials,
      validation.samples.RunTrials({&split, 1}, forgetful, {seed, {}}, effort));
  const std::vector<double> errors = ErrorsOf(table, validation.group_of, {&split, 1}, trials);
  for (size_t l = 0; l < forgetful.size(); ++l) {
    const auto learner = std::ranges::find(*measurement.mutable_learners(), forgetful[l].name,
                                           &v1::LearnerMeasurement::learner);
    (*learner->mutable_signals())[kTrainingError] = errors[l];
  }

  auto& signals = *measurement.mutable_signals();
  signals[kFeatureCount] = table.features().size();
  signals[kGuessError] = WeightedGuessError(validation);
  const std::vector<float> relevance = MeasureRelevance(table, validation.group_of, seed);
  AddSerialCorrelations(validation, relevance, measurement);
  AddSimilarity(validation, relevance, effort.stop, measurement);
  return effort.stop.stop_requested() ? absl::CancelledError("the measurement was stopped")
                                      : absl::OkStatus();
}

}  // namespace forewarn
