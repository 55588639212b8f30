#pragma once

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "forewarn/v1/calibration.pb.h"
#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"

namespace forewarn {

// In these functions `history` is the never-skipped measurements before a checkpoint, smallest
// first, and then the checkpoint's own. They train nothing, and fail if the calibration belongs to
// another protocol.

// The checkpoint's forecasts and verdict.
absl::StatusOr<v1::Checkpoint> Forecast(std::span<const v1::Measurement> history,
                                        const v1::Settings& settings,
                                        const v1::Calibration& calibration);

// Which of two measured learners will end up better.
absl::StatusOr<v1::Comparison> CompareLearners(std::span<const v1::Measurement> history,
                                               const v1::Settings& settings,
                                               const v1::Calibration& calibration,
                                               const std::string& first, const std::string& second);

}  // namespace forewarn
