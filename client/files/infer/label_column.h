#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/infer/scanned_table.h"

namespace forewarn::files {

// The label's column, or its one-hot columns, when no option names them: the last of the
// candidates, unless another is likelier. Fails where a person would have to ask.
absl::StatusOr<std::vector<size_t>> FindLabelColumns(const ScannedTable& table,
                                                     std::span<const size_t> candidates);

// The candidates after the label that were filled in along with it, and so would leak it to the
// learners: rare flags, or a word such as the kind of defect.
std::vector<size_t> FindLabelLeaks(const ScannedTable& table, std::span<const size_t> label,
                                   std::span<const size_t> candidates);

}  // namespace forewarn::files
