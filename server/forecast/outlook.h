#pragma once

#include <string>

#include "forewarn/v1/checkpoint.pb.h"
#include "server/forecast/forecaster.h"

// Forecasts for other plans than the station's own.
namespace forewarn {

// Sets the checkpoint's outlook, from the samples at hand to the plan, for its recommended learner.
void AddOutlook(const Forecaster& forecaster, const v1::Measurement& measurement,
                int planned_samples, v1::Checkpoint& checkpoint);

v1::SamplesNeeded CountSamplesNeeded(const Forecaster& forecaster,
                                     const v1::Measurement& measurement, int planned_samples,
                                     double target);

}  // namespace forewarn
