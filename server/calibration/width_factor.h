// How much a fitted width must be multiplied by for its bound to keep its promises.

#pragma once

#include <span>

#include "server/calibration/outcomes.h"

namespace forewarn {

// The smallest multiplier of the width at which one case's bound holds.
struct Need {
  const Outcome* outcome = nullptr;
  // On the arcsine scale.
  double truth = 0;
  double factor = 0;
};

// The factor with which the bound holds as often as it should, both overall and for low errors.
double CoveringFactor(std::span<const Need> needs);

// The factor with which at most `risk` of the published campaigns ever get a false verdict from the
// bound: a STOP if `sign` is -1, and a good one if it is 1.
double SafeFactor(std::span<const Need> needs, int sign, double risk);

}  // namespace forewarn
