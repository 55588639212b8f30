#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "forewarn/v1/suggestion.pb.h"

namespace forewarn {

struct Backend;

// `read` gives the requests after the first. The station remembers the ranked parts only if the
// call gets as far as answering.
absl::Status SuggestSamples(Backend& backend, v1::SuggestSamplesRequest request,
                            absl::FunctionRef<bool(v1::SuggestSamplesRequest&)> read,
                            v1::SuggestSamplesResponse& response,
                            absl::FunctionRef<bool()> abandoned);

}  // namespace forewarn
