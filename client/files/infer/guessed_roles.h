#pragma once

#include "absl/status/status.h"
#include "client/files/infer/roles.h"
#include "client/files/infer/scanned_table.h"

namespace forewarn::files {

// Gives roles by their names and values to the columns that have none, and leaves the features
// unclaimed. Fails if the label is in doubt.
absl::Status GuessRoles(const ScannedTable& table, const ReadOptions& options, Roles& roles);

}  // namespace forewarn::files
