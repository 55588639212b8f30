#pragma once

#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/input.h"

namespace forewarn::cli {

// A station keeps its features, but not the options that its files were read with. Fails where one
// was evidently forgotten, so that the station would get wrong labels or its own rows again.
absl::Status CheckReadAsBefore(const Client& client, const v1::Station& station, const Input& input,
                               const ReadOptions& options);

}  // namespace forewarn::cli
