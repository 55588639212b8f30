#pragma once

#include <span>

#include "forewarn/v1/calibration.pb.h"
#include "server/calibration/outcomes.h"

namespace forewarn {

// Adds the regressions that ErrorModel reads. The outcomes must come by family.
void FitErrorModel(std::span<const Outcome* const> outcomes, v1::Calibration& calibration);

}  // namespace forewarn
