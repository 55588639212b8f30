#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "client/files/data_file.h"

namespace forewarn::cli {

// Puts a file's samples in the order in which they are to be used, and returns a remark if that is
// not the file's, or perhaps should not be. `shuffle` is that of FileOptions. The samples must be
// valid for a Table. `file.lines` keeps the file's order.
std::string OrderRows(std::optional<bool> shuffle, uint64_t seed, DataFile& file);

}  // namespace forewarn::cli
