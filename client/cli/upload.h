#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/cli/client.h"
#include "client/cli/input.h"
#include "client/cli/results.pb.h"

namespace forewarn::cli {

// Moves the input's samples to a station, in order. The result has the counts and every rejected
// row, the input's own first. With `correct`, a sample replaces a stored one of the same ID.
absl::StatusOr<SendResult> Upload(const Client& client, const std::string& station, bool correct,
                                  Input& input);

}  // namespace forewarn::cli
