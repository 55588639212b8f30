// What is left to label.

#pragma once

#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"
#include "server/forecast/rate_forecast.h"

namespace forewarn {

// What it takes to prove the limits with the operating point's learner, at any of its thresholds.
v1::Budget BudgetLimits(const v1::Measurement& measurement, const v1::Settings& settings,
                        const v1::LearnerEvidence& learner, const v1::OperatingPoint& point,
                        const Growth& growth);

// Sets samples_left and samples_saved in a checkpoint that has its verdict.
void CountSamplesLeft(int planned_samples, v1::Checkpoint& checkpoint);

}  // namespace forewarn
