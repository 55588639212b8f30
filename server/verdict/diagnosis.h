#pragma once

#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"

namespace forewarn {

// Judges a measurement's evidence under the settings, and trains nothing. `forecasts` is the
// Forecaster's result. The diagnosis describes `learner`, unless rate limits call for another.
v1::Diagnosis Diagnose(const v1::Measurement& measurement, const v1::Settings& settings,
                       const v1::Checkpoint& forecasts, const std::string& learner);

}  // namespace forewarn
