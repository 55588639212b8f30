#include "server/forecast/forecaster.h"

#include <algorithm>
#include <numeric>

#include "common/status_macros.h"
#include "server/forecast/bias_line.h"
#include "server/forecast/nearest_curves.h"

namespace forewarn {

absl::StatusOr<Forecaster> Forecaster::Create(const v1::Calibration& calibration) {
  FOREWARN_ASSIGN_OR_RETURN(ErrorModel model, ErrorModel::Load(calibration));
  FOREWARN_ASSIGN_OR_RETURN(UnsteadyModel unsteady, UnsteadyModel::Load(calibration));
  return Forecaster(calibration, std::move(model), std::move(unsteady));
}

ErrorBands Forecaster::Bands(const v1::Measurement& measurement, int planned_samples) const {
  ErrorBands bands = model_.Forecast(measurement, planned_samples);
  if (measurement.unsteady()) unsteady_.Apply(measurement, bands);
  return bands;
}

absl::StatusOr<v1::Checkpoint> Forecaster::Forecast(const v1::Measurement& measurement,
                                                    int planned_samples) const {
  const int parts = measurement.part_count();
  const auto line =
      StoredBiasLine::Find(*calibration_, measurement.sample_count(), planned_samples);
  if (!line.ok()) return line.status();
  const ErrorBands bands = Bands(measurement, planned_samples);

  v1::Checkpoint checkpoint;
  checkpoint.set_sample_count(measurement.sample_count());
  checkpoint.set_horizon(horizon());
  checkpoint.set_guess_error(GuessError(measurement));
  checkpoint.set_unfamiliar(model_.IsUnfamiliar(measurement));
  checkpoint.set_beyond_horizon(planned_samples > std::max(horizon(), measurement.sample_count()));
  *checkpoint.mutable_line() = line->line();
  *checkpoint.mutable_best_error() = ToRates(bands.best, parts);
  *checkpoint.mutable_current_error() = BestError(measurement, measurement.sample_count());
  for (int l = 0; l < measurement.learners_size(); ++l) {
    const v1::LearnerMeasurement& measured = measurement.learners(l);
    v1::LearnerForecast& learner = *checkpoint.add_learners();
    learner.set_learner(measured.learner());
    learner.set_error(measured.error());
    learner.set_prior_correction(measured.prior_correction());
    learner.set_bias(measured.bias());
    learner.set_variance(measured.variance());
    *learner.mutable_bias_line() = line->Forecast(measured.bias(), parts, bands.widening);
    *learner.mutable_final_error() = ToRates(bands.learners[l], parts);
    *learner.mutable_curve() = measured.curve();
    const v1::ReferenceCurve known = KnownCurve(learner);
    if (const auto match = MatchCurves({&known, 1}, references(), planned_samples)) {
      learner.set_nearest_curves_error(match->nearest_errors.front());
      learner.set_adapted_curves_error(match->adapted_errors.front());
    }
  }
  std::vector<int> order(bands.learners.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int l) { return bands.learners[l].center; });
  for (const int l : order) checkpoint.add_ranking(measurement.learners(l).learner());
  checkpoint.set_best_learner(checkpoint.ranking(0));
  return checkpoint;
}

v1::Bounded Forecaster::BestError(const v1::Measurement& measurement, int planned_samples) const {
  return ToRates(Bands(measurement, planned_samples).best, measurement.part_count());
}

std::string Forecaster::BestLearner(const v1::Measurement& measurement, int planned_samples) const {
  return measurement.learners(Bands(measurement, planned_samples).BestLearner()).learner();
}

v1::Bounded Forecaster::ErrorOf(const std::string& learner, const v1::Measurement& measurement,
                                int planned_samples) const {
  const auto& learners = measurement.learners();
  const auto entry = std::ranges::find(learners, learner, &v1::LearnerMeasurement::learner);
  const ErrorBands bands = Bands(measurement, planned_samples);
  Band band = bands.best;
  band.center = bands.learners[entry - learners.begin()].center;
  return ToRates(band, measurement.part_count());
}

}  // namespace forewarn
