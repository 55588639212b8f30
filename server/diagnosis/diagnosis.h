#pragma once

#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"

namespace forewarn {

// The lead over the guess, in standard errors, that counts as real. It allows for picking the best
// of ten learners at every checkpoint.
inline constexpr double kConvincingLead = 3;

// Whether any learner beats the guess by this many standard errors.
bool LeadsGuess(const v1::Evidence& evidence, double lead = kConvincingLead);

// Judges a measurement's evidence under the settings, and trains nothing. `forecasts` must have its
// learners, best_learner, best_error and guess_error, and be for `planned_samples`.
v1::Diagnosis Diagnose(const v1::Measurement& measurement, const v1::Settings& settings,
                       const v1::Checkpoint& forecasts, int planned_samples);

}  // namespace forewarn
