// What one learner's forward tests add up to. `learner` is its place in the measurement.

#pragma once

#include <vector>

#include "common/statistics.h"
#include "forewarn/v1/measurement.pb.h"

namespace forewarn {

// The mean error of the last two tests, which train on at least as many samples as cross-validation
// does. 0 without a test.
double ForwardError(const v1::Measurement& measurement, int learner);

// Its errors in each period after the first quarter of the samples, as predicted by the last fit
// before that period. A period is this many blocks, which must divide a quarter.
std::vector<Tally> PeriodErrors(const v1::Measurement& measurement, int learner, int blocks);

// How those errors vary from one eighth of the samples to the next.
Spread ForwardSpread(const v1::Measurement& measurement, int learner);

}  // namespace forewarn
