#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/infer/scanned_table.h"

namespace forewarn {

// The form in which labels are compared: letter case, spacing, curly apostrophes and a trailing "."
// or ".0" make no difference.
std::string LabelKey(std::string_view label);

}  // namespace forewarn

namespace forewarn::files {

// Each row's label, empty where it has none. Spellings of one label become the station's, or else
// the commonest. Fails if the columns cannot be a label.
absl::StatusOr<std::vector<std::string>> ReadLabels(const ScannedTable& table,
                                                    std::span<const size_t> columns,
                                                    std::span<const std::string> station_labels,
                                                    std::vector<std::string>& notes);

}  // namespace forewarn::files
