// Whether the order of a station's samples matters.

#pragma once

#include "forewarn/v1/measurement.pb.h"
#include "server/measure/cross_validation.h"

namespace forewarn {

// True if the rows are not as a shuffle would leave them: neighbours resemble each other, the mix
// of labels moves, or the errors change. Cross-validation then flatters, since it trains on rows
// from both sides of each test row. The measurement must have its signals.
bool IsUnsteady(const CrossValidation& validation, const v1::Measurement& measurement,
                const v1::Drift& drift);

}  // namespace forewarn
