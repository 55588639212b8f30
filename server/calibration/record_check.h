#pragma once

#include "absl/status/status.h"
#include "forewarn/v1/calibration.pb.h"

namespace forewarn {

// Whether a fit can rely on the record: this protocol, the known learners, and sane numbers.
absl::Status CheckRecord(const v1::DataSetRecord& record);

}  // namespace forewarn
