#pragma once

#include <string>

#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"

namespace forewarn {

// What the forecast says about labelling on.
struct Outlook {
  int planned_samples = 0;
  // About how many samples in all would reach the error target; 0 if no plan is known to.
  int samples_needed = 0;
};

// The reason and the next step that follow the headline in a verdict's one line, as whole
// sentences. The checkpoint must be complete but for its message. For TOO_EARLY, the headline says
// what is missing.
std::string Advise(const v1::Measurement& measurement, const v1::Settings& settings,
                   const v1::Checkpoint& checkpoint, const Outlook& outlook);

}  // namespace forewarn
