// The reasons that come from the samples themselves: leaks, copies, corrections and operators.

#pragma once

#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"
#include "proto/wording.h"

namespace forewarn {

// Names whatever flatters the figures: leaks, altered copies and corrections.
void AddFlattery(const v1::Measurement& measurement, const v1::Settings& settings,
                 const v1::Diagnosis& diagnosis, Reasons& reasons);

// Whether the operators who stand out, had they erred only as often as the others, would have
// brought the error half of the way to the target.
bool OperatorsExplainGap(const v1::Measurement& measurement, const v1::Settings& settings,
                         const v1::Checkpoint& checkpoint);

// Names the operator who stands out most, if any does.
void AddOperator(const v1::LabelReview& review, Reasons& reasons);

// Says how many distinct parts there are, if they are clearly fewer than the samples.
void AddPartCount(const v1::Measurement& measurement, Reasons& reasons);

}  // namespace forewarn
