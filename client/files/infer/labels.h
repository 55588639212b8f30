#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/infer/roles.h"
#include "client/files/infer/scanned_table.h"

namespace forewarn {

// The form in which labels are compared: letter case, spacing, curly apostrophes and a trailing "."
// or ".0" make no difference.
std::string LabelKey(std::string_view label);

}  // namespace forewarn

namespace forewarn::files {

// Each row's label, empty where it has none yet. Spellings of one label become the station's, or
// else the commonest. Fails if the columns cannot be a label, or leave doubt which rows have one.
absl::StatusOr<std::vector<std::string>> ReadLabels(const ScannedTable& table, const Roles& roles,
                                                    const ReadOptions& options,
                                                    std::vector<std::string>& notes);

}  // namespace forewarn::files
