#pragma once

#include "forewarn/v1/classifier.pb.h"

namespace forewarn {

// What a checkpoint says of the classifier that it recommends. The station's name and revision,
// the calibration and the recommended learner are left for the caller.
v1::Promise PromiseOf(const v1::Checkpoint& checkpoint, const v1::Settings& settings);

}  // namespace forewarn
