#pragma once

#include <span>

#include "forewarn/v1/calibration.pb.h"
#include "server/calibration/cases.h"

namespace forewarn {

// Adds the regressions for the distances from a forecast to its bounds, once for a learner's own
// final error and once for the best. The cases must hold their left-out forecasts, with each
// outcome's adjacent.
void FitWidths(std::span<const Case> cases, v1::Calibration& calibration);

}  // namespace forewarn
