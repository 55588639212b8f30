#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "forewarn/v1/calibration.pb.h"
#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/settings.pb.h"

namespace forewarn {

// Which of two measured learners will end up better.
absl::StatusOr<v1::Comparison> CompareLearners(const v1::Measurement& measurement,
                                               const v1::Settings& settings,
                                               const v1::Calibration& calibration,
                                               const std::string& first, const std::string& second);

}  // namespace forewarn
