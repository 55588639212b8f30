#pragma once

#include <functional>
#include <string>

#include "forewarn/v1/diagnosis.pb.h"
#include "forewarn/v1/settings.pb.h"
#include "proto/settings.h"
#include "server/forecast/rate_forecast.h"
#include "server/verdict/candidates.h"

namespace forewarn {

// Stands in for the limit that is not set, or rejecting every part would meet any escape limit.
inline constexpr double kImpliedLimit = 0.5;

ByMistake<double> LimitsOf(const v1::Settings& settings);

// Sets the limit status and, if there are good and defective parts, the operating point: the
// learner and threshold that suit all the limits best. Each slice of the parts is counted at the
// point that the other slices chose, so choosing among hundreds does not flatter the result.
void JudgeLimits(const v1::Evidence& evidence, const v1::Settings& settings,
                 const std::function<Growth(const std::string& learner)>& growth_of,
                 v1::Diagnosis& diagnosis);

}  // namespace forewarn
