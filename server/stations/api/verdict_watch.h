#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "forewarn/v1/station.pb.h"

namespace forewarn {

struct Backend;

// Runs until `send` or `still_wanted` fails, or the station is deleted. The changes come from the
// database, so a caller that reads slowly misses none and costs no memory.
absl::Status WatchVerdicts(Backend& backend, const v1::WatchVerdictsRequest& request,
                           absl::FunctionRef<absl::Status(const v1::WatchVerdictsResponse&)> send,
                           absl::FunctionRef<absl::Status()> still_wanted);

}  // namespace forewarn
