#pragma once

#include <string>

#include "absl/status/status.h"
#include "forewarn/v1/ingest.pb.h"

// The calls on stored samples. service.proto has their contracts.

namespace forewarn {

struct Backend;

absl::Status CorrectSamples(Backend& backend, const v1::CorrectSamplesRequest& request,
                            v1::CorrectSamplesResponse& response, const std::string& author);
absl::Status ListSamples(Backend& backend, const v1::ListSamplesRequest& request,
                         v1::ListSamplesResponse& response);
absl::Status ListSampleChanges(Backend& backend, const v1::ListSampleChangesRequest& request,
                               v1::ListSampleChangesResponse& response);

}  // namespace forewarn
