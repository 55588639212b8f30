#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "client/files/infer/scanned_table.h"

namespace forewarn::files {

// Whether the user or the station has said that the text is a class.
bool IsKnownClass(std::string_view text, const ReadOptions& options);

// Clears the labels that mean "not labelled yet", and fills in those that are blank for good parts.
// Fails where it cannot tell. `columns` are the label's, and `distinct` its texts.
absl::Status SettleUnlabelledRows(const ScannedTable& table, std::span<const size_t> columns,
                                  const ReadOptions& options, const std::set<std::string>& distinct,
                                  std::vector<std::string>& labels,
                                  std::vector<std::string>& notes);

}  // namespace forewarn::files
