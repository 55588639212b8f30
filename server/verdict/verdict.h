#pragma once

#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"

namespace forewarn {

// The planned samples, or those at hand once there are more.
int PlanSize(const v1::Measurement& measurement, const v1::Settings& settings);

// How many more parts outside the commonest label a verdict needs. Fair defects count only under
// rate limits, since they say nothing of the error.
int MissingParts(const v1::Measurement& measurement, const v1::Settings& settings = {});

// The verdict on a checkpoint that has its forecasts and its diagnosis.
v1::Verdict Judge(const v1::Measurement& measurement, const v1::Settings& settings,
                  const v1::Checkpoint& checkpoint);

}  // namespace forewarn
