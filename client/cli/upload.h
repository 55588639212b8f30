#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/cli/client.h"
#include "client/cli/input.h"
#include "client/cli/results.pb.h"

namespace forewarn::cli {

// Fails if the station could not hold all the rows, so that no file is sent only in part.
absl::Status CheckFits(const Input& input, const v1::Station& station);

// Creates a station with the input's features.
absl::Status CreateStation(const Client& client, const std::string& name, const Input& input,
                           const v1::Settings& settings);

// Moves the input's samples to a station, in order. The result has the counts and every rejected
// row, the input's own first. With `correct`, a sample replaces a stored one that has the same
// ID and other content at present.
absl::StatusOr<SendResult> Upload(const Client& client, const std::string& station, bool correct,
                                  Input& input);

}  // namespace forewarn::cli
