#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/input.h"
#include "client/files/data_file.h"

namespace forewarn::cli {

// Puts a file's samples in the order in which they are to be used, and gives a remark if that is
// not the file's, or perhaps should not be. With `may_ask` it fails on rows that look appended by
// hand. The samples must be valid for a Table. `file.lines` keeps the file's order.
absl::StatusOr<std::string> OrderRows(const FileOptions& options, uint64_t seed, bool may_ask,
                                      DataFile& file);

}  // namespace forewarn::cli
