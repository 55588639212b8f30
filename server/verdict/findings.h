#pragma once

#include <string>

#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"

// Single findings as sentences. Each function returns the empty text if it has nothing to say.
namespace forewarn {

// Escapes and overkill against their limits, if there are limits.
std::string DescribeRates(const v1::OperatingPoint& point, const v1::Settings& settings);

// The parts that a proof of the limits still needs.
std::string DescribeProof(const v1::OperatingPoint& point, const v1::Settings& settings);

std::string DescribeDrift(const v1::Drift& drift);

// The operator who stands out most.
std::string DescribeOperators(const v1::LabelReview& review);

std::string DescribeGiveaway(const std::string& feature);

// That the guess meets the error target.
std::string DescribeEmptyTarget(const v1::Measurement& measurement, const v1::Settings& settings);

}  // namespace forewarn
