#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

// How far a station's checkpoints have come, for callers that wait for them.

namespace forewarn {

struct Backend;

enum class Progress { kPending, kDone, kFailed };

// What a caller waits for.
struct Awaited {
  // A current verdict on so many samples, or on all of them if the station now has fewer.
  int sample_count = 0;
  // Whether the checkpoints before the verdict's must be stored too.
  bool history = true;
};

absl::StatusOr<Progress> CheckProgress(Backend& backend, const std::string& station,
                                       const Awaited& awaited);

// For a caller that begins to wait for the checkpoints of all the station's samples. Subscribers
// are notified soon, whether or not anything has changed.
absl::Status RequestNotification(Backend& backend, const std::string& station);

// Waits while progress is pending, unless the time runs out (0: never) or `abandoned` says so.
absl::StatusOr<Progress> AwaitCheckpoints(Backend& backend, const std::string& station,
                                          const Awaited& awaited, double timeout_seconds,
                                          absl::FunctionRef<bool()> abandoned);

}  // namespace forewarn
