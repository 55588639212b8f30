#pragma once

#include "absl/status/statusor.h"
#include "forewarn/v1/calibration.pb.h"
#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/settings.pb.h"

namespace forewarn {

// A measurement's forecasts, recommendation, verdict and reasons. It trains nothing, and fails if
// the calibration needs a refit.
absl::StatusOr<v1::Checkpoint> MakeCheckpoint(const v1::Measurement& measurement,
                                              const v1::Settings& settings,
                                              const v1::Calibration& calibration);

}  // namespace forewarn
