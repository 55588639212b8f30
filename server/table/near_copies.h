#pragma once

#include <vector>

#include "server/table/table.h"

namespace forewarn {

// For each row, whether it looks like another image of the part in the row before. It does if the
// two are closer than rows that are further apart in the stream almost ever are. A row with a part
// ID is never marked, and shuffled rows have no near-copies.
std::vector<bool> FindNearCopies(const Table& table);

}  // namespace forewarn
