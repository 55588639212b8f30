#pragma once

#include <span>

#include "server/calibration/outcomes.h"

namespace forewarn {

// Adds a least-squares line, with its bounds' widths, for each sample count and horizon that enough
// families reach. Unlike the other regressions, the line is in plain rates, as in the paper.
void FitBiasLines(std::span<const Outcome* const> outcomes, v1::Calibration& calibration);

}  // namespace forewarn
