#pragma once

#include "client/cli/arguments.h"
#include "client/files/data_file.h"

namespace forewarn::cli {

// Puts a file's samples in the order in which they are to be used, and tells the user if that is
// not the file's, or perhaps should not be. They must be valid for a Table. Their lines do not
// move.
void OrderRows(const Arguments& arguments, DataFile& file);

}  // namespace forewarn::cli
