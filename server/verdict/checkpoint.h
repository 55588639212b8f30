#pragma once

#include <span>
#include <string>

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

// The checkpoint with the recommendation and operating point that it would have if only these
// learners could be chosen. They must all have been measured.
absl::StatusOr<v1::Checkpoint> RecommendAmong(std::span<const std::string> learners,
                                              v1::Checkpoint checkpoint,
                                              v1::Measurement measurement,
                                              const v1::Settings& settings,
                                              const v1::Calibration& calibration);

}  // namespace forewarn
