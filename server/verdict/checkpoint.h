#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "forewarn/v1/calibration.pb.h"
#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/settings.pb.h"

namespace forewarn {

// A checkpoint's forecasts, recommendation, verdict and reasons. `history` is the never-skipped
// measurements before it, smallest first, and then its own. It trains nothing, and fails if the
// calibration belongs to another protocol.
absl::StatusOr<v1::Checkpoint> MakeCheckpoint(std::span<const v1::Measurement> history,
                                              const v1::Settings& settings,
                                              const v1::Calibration& calibration);

}  // namespace forewarn
