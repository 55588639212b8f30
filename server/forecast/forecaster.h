#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/calibration.pb.h"
#include "forewarn/v1/checkpoint.pb.h"
#include "server/forecast/error_model.h"
#include "server/forecast/unsteady_model.h"

namespace forewarn {

// Applies a calibration, which must outlive it, to measurements. Stations and the validation both
// go through it, so the accuracy figures are those of the code that stations run.
class Forecaster {
 public:
  static absl::StatusOr<Forecaster> Create(const v1::Calibration& calibration);

  // The measurement's checkpoint with every forecast that needs no target. The plan must be at
  // least its samples.
  absl::StatusOr<v1::Checkpoint> Forecast(const v1::Measurement& measurement,
                                          int planned_samples) const;

  v1::Bounded BestError(const v1::Measurement& measurement, int planned_samples) const;

  // The learner whose forecast BestError gives.
  std::string BestLearner(const v1::Measurement& measurement, int planned_samples) const;

  // BestError, moved up by as much as this measured learner lags behind the best. Unlike the
  // learner's own bounds, these allow for its having been picked from many.
  v1::Bounded ErrorOf(const std::string& learner, const v1::Measurement& measurement,
                      int planned_samples) const;

  int horizon() const { return model_.horizon(); }
  std::span<const v1::ReferenceCurve* const> references() const {
    return {calibration_->curves().data(), static_cast<size_t>(calibration_->curves_size())};
  }

 private:
  Forecaster(const v1::Calibration& calibration, ErrorModel model, UnsteadyModel unsteady)
      : calibration_(&calibration), model_(std::move(model)), unsteady_(std::move(unsteady)) {}

  ErrorBands Bands(const v1::Measurement& measurement, int planned_samples) const;

  const v1::Calibration* calibration_;
  ErrorModel model_;
  UnsteadyModel unsteady_;
};

}  // namespace forewarn
