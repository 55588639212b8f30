#pragma once

#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"
#include "proto/wording.h"

namespace forewarn {

// What a checkpoint has to say: the figures behind its verdict, the one cause or next step that the
// operator can do most about, and then further findings. The checkpoint must have its forecasts,
// diagnosis, recommendation and verdict.
Reasons GiveReasons(const v1::Measurement& measurement, const v1::Settings& settings,
                    const v1::Checkpoint& checkpoint);

}  // namespace forewarn
