// What keeps a good result from being trusted.

#pragma once

#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"

namespace forewarn {

// Whether any learner significantly beats always answering the commonest label.
bool LeadsGuess(const v1::Evidence& evidence);

// How many labels the learners were tested on.
int TestedLabelCount(const v1::Evidence& evidence);

// The gravest doubt, if there is one. `point` is the operating point that the limits chose, if any.
v1::Doubt FindDoubt(const v1::Measurement& measurement, const v1::Settings& settings,
                    const v1::OperatingPoint& point = {});

}  // namespace forewarn
