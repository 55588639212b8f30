#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "forewarn/v1/station.pb.h"

// The calls that read checkpoints. service.proto has their contracts.

namespace forewarn {

struct Plant;

enum class Progress { kPending, kDone, kFailed };

// Whether the station's checkpoints are stored up to its first `sample_count` samples, or up to
// all of them if it now has fewer.
absl::StatusOr<Progress> CheckProgress(Plant& plant, const std::string& station, int sample_count);

// Makes the feed publish for the station soon, whether or not anything has changed.
absl::Status RequestNews(Plant& plant, const std::string& station);

// Waits while progress is pending, unless the time runs out (0: never) or `abandoned` says so.
absl::StatusOr<Progress> AwaitCheckpoints(Plant& plant, const std::string& station,
                                          int sample_count, double timeout_seconds,
                                          absl::FunctionRef<bool()> abandoned);

absl::Status WaitForCheckpoints(Plant& plant, const v1::WaitForCheckpointsRequest& request,
                                v1::WaitForCheckpointsResponse& response,
                                absl::FunctionRef<bool()> abandoned);
absl::Status ListCheckpoints(Plant& plant, const v1::ListCheckpointsRequest& request,
                             v1::ListCheckpointsResponse& response);
absl::Status ListVerdicts(Plant& plant, const v1::ListVerdictsRequest& request,
                          v1::ListVerdictsResponse& response);
absl::Status CompareLearners(Plant& plant, const v1::CompareLearnersRequest& request,
                             v1::CompareLearnersResponse& response);

}  // namespace forewarn
