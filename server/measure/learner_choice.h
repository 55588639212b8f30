#pragma once

#include <string_view>
#include <vector>

#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"
#include "server/learners/learner.h"

// Which learners a station measures.
namespace forewarn {

// In the order of AllLearners: all that need no opting in, and those that the settings turn on.
std::vector<LearnerKind> LearnersFor(const v1::Settings& settings);

// The default settings with every opt-in learner turned on.
v1::Settings WithAllLearners();

bool IsOptIn(std::string_view learner);

bool HasOptInLearner(const v1::Measurement& measurement);

}  // namespace forewarn
