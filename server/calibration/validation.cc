#include "server/calibration/validation.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "common/status_macros.h"
#include "server/calibration/bias_line_fit.h"
#include "server/calibration/error_fit.h"
#include "server/calibration/unsteady_fit.h"
#include "server/forecast/forecaster.h"
#include "server/measure/measure.h"

namespace forewarn {
namespace {

constexpr int kFolds = 10;

// Fills in the forecasts of one fold's families, and touches no other.
absl::Status ForecastFold(int fold, std::span<const Outcome> outcomes,
                          std::span<LeftOutForecast> forecasts) {
  std::vector<const Outcome*> others;
  for (const Outcome& outcome : outcomes) {
    if (outcome.family % kFolds != fold) others.push_back(&outcome);
  }
  const v1::Calibration calibration = FitOutcomes(others);
  FOREWARN_ASSIGN_OR_RETURN(const Forecaster forecaster, Forecaster::Create(calibration));
  for (auto& [outcome, checkpoint] : forecasts) {
    if (outcome->family % kFolds != fold) continue;
    FOREWARN_ASSIGN_OR_RETURN(checkpoint,
                              forecaster.Forecast(*outcome->measurement, outcome->planned_samples));
  }
  return absl::OkStatus();
}

}  // namespace

v1::Calibration FitOutcomes(std::span<const Outcome* const> outcomes) {
  v1::Calibration calibration;
  calibration.set_protocol(kProtocol);
  calibration.set_formula(kFormula);
  std::vector<const Outcome*> shuffled;
  std::vector<const Outcome*> in_order;
  for (const Outcome* outcome : outcomes)
    (outcome->in_order ? in_order : shuffled).push_back(outcome);
  FitErrorModel(shuffled, calibration);
  FitBiasLines(shuffled, calibration);
  FitUnsteadyModel(in_order, calibration);
  const v1::DataSetRecord* last = nullptr;
  for (const Outcome* outcome : outcomes) {
    if (std::exchange(last, outcome->record) == outcome->record) continue;
    calibration.add_data_sets(last->name());
    if (!last->anchor()) calibration.mutable_curves()->MergeFrom(last->curves());
  }
  return calibration;
}

absl::StatusOr<std::vector<LeftOutForecast>> ForecastLeftOut(std::span<const Outcome> outcomes,
                                                             bool (*wanted)(const Outcome&),
                                                             const Effort& effort) {
  std::vector<LeftOutForecast> forecasts;
  for (const Outcome& outcome : outcomes) {
    if (wanted(outcome)) forecasts.push_back({&outcome, {}});
  }
  std::array<absl::Status, kFolds> statuses;
  std::atomic<int> next_fold = 0;
  RunOnThreads(std::min(effort.threads, kFolds), [&] {
    for (int fold = next_fold++; fold < kFolds; fold = next_fold++) {
      statuses[fold] = effort.stop.stop_requested() ? absl::CancelledError("the fit was cancelled")
                                                    : ForecastFold(fold, outcomes, forecasts);
    }
  });
  for (const absl::Status& status : statuses) FOREWARN_RETURN_IF_ERROR(status);
  return forecasts;
}

}  // namespace forewarn
