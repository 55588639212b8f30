#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "forewarn/v1/station.pb.h"

// The calls that read checkpoints. service.proto has their contracts.

namespace forewarn {

struct Backend;

absl::Status WaitForCheckpoints(Backend& backend, const v1::WaitForCheckpointsRequest& request,
                                v1::WaitForCheckpointsResponse& response,
                                absl::FunctionRef<bool()> abandoned);
absl::Status ListCheckpoints(Backend& backend, const v1::ListCheckpointsRequest& request,
                             v1::ListCheckpointsResponse& response);
absl::Status ListVerdicts(Backend& backend, const v1::ListVerdictsRequest& request,
                          v1::ListVerdictsResponse& response);
absl::Status CompareLearners(Backend& backend, const v1::CompareLearnersRequest& request,
                             v1::CompareLearnersResponse& response);

}  // namespace forewarn
