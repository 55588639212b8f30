#include "server/forecast/validation.h"

#include <algorithm>

#include "server/forecast/bias_line.h"
#include "server/forecast/error_fit.h"
#include "server/forecast/forecaster.h"
#include "server/forecast/measure.h"

namespace forewarn {
namespace {

constexpr int kFolds = 10;

}  // namespace

v1::Calibration FitOutcomes(std::span<const Outcome* const> outcomes) {
  v1::Calibration calibration;
  calibration.set_protocol(kProtocol);
  FitErrorModel(outcomes, calibration);
  FitBiasLines(outcomes, calibration);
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
  for (int fold = 0; fold < kFolds; ++fold) {
    if (effort.stop.stop_requested()) return absl::CancelledError("the fit was cancelled");
    std::vector<const Outcome*> others;
    for (const Outcome& outcome : outcomes) {
      if (outcome.family % kFolds != fold) others.push_back(&outcome);
    }
    const v1::Calibration calibration = FitOutcomes(others);
    const auto forecaster = Forecaster::Create(calibration);
    if (!forecaster.ok()) return forecaster.status();
    for (auto& [outcome, checkpoint] : forecasts) {
      if (outcome->family % kFolds != fold) continue;
      auto forecast = forecaster->Forecast(History(*outcome), outcome->planned_samples);
      if (!forecast.ok()) return forecast.status();
      checkpoint = *std::move(forecast);
    }
  }
  return forecasts;
}

}  // namespace forewarn
