#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

// How far a station's checkpoints have come, for callers that wait for them.

namespace forewarn {

struct Backend;

enum class Progress { kPending, kDone, kFailed };

// Whether the station's checkpoints are stored up to its first `sample_count` samples, or up to
// all of them if it now has fewer.
absl::StatusOr<Progress> CheckProgress(Backend& backend, const std::string& station,
                                       int sample_count);

// For a caller that begins to wait for the checkpoints of all the station's samples. Subscribers
// are notified soon, whether or not anything has changed.
absl::Status RequestNotification(Backend& backend, const std::string& station);

// Waits while progress is pending, unless the time runs out (0: never) or `abandoned` says so.
absl::StatusOr<Progress> AwaitCheckpoints(Backend& backend, const std::string& station,
                                          int sample_count, double timeout_seconds,
                                          absl::FunctionRef<bool()> abandoned);

}  // namespace forewarn
