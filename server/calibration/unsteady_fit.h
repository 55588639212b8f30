#pragma once

#include <span>

#include "forewarn/v1/calibration.pb.h"
#include "server/calibration/outcomes.h"

namespace forewarn {

// Adds the regressions that UnsteadyModel reads to a calibration that has ErrorModel's. The
// outcomes are those in production order, by family. With too few, the shipped regressions stand
// in.
void FitUnsteadyModel(std::span<const Outcome* const> outcomes, v1::Calibration& calibration);

}  // namespace forewarn
