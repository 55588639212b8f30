// Where a learner's errors changed for good.

#pragma once

#include "forewarn/v1/diagnosis.pb.h"
#include "server/measure/forward_tests.h"

namespace forewarn {

// Searches the errors of the learner that does best in both kinds of test.
v1::Drift FindDrift(const CrossValidation& validation, const ForwardTests& forward);

}  // namespace forewarn
