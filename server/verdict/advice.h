#pragma once

#include <string>

#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"

namespace forewarn {

// The reason and the next step that follow the headline in a verdict's one line, as whole
// sentences. The checkpoint must be complete but for its message.
std::string Advise(const v1::Measurement& measurement, const v1::Settings& settings,
                   const v1::Checkpoint& checkpoint, int planned_samples);

}  // namespace forewarn
