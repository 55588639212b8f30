// What keeps a good result from being trusted.

#pragma once

#include <string>
#include <vector>

#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"

namespace forewarn {

// Whether any learner significantly beats always answering the commonest label.
bool LeadsGuess(const v1::Evidence& evidence);

// How many labels the learners were tested on.
int TestedLabelCount(const v1::Evidence& evidence);

// Whether the user has said that the feature is known before inspection.
bool IsConfirmed(const v1::Settings& settings, const std::string& feature);

// The leaks, less the confirmed features.
std::vector<v1::Leak> UnconfirmedLeaks(const v1::Evidence& evidence, const v1::Settings& settings);

// Whether a checkpoint's good verdict would be lost without the gain from corrections.
bool RestsOnCorrections(const v1::CorrectionEffect& effect, const v1::Settings& settings,
                        const v1::Checkpoint& checkpoint);

// The gravest doubt, if there is one. `point` is the operating point that the limits chose, if any.
v1::Doubt FindDoubt(const v1::Measurement& measurement, const v1::Settings& settings,
                    const v1::OperatingPoint& point = {});

}  // namespace forewarn
