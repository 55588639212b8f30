#pragma once

#include <vector>

#include "server/table/table.h"

namespace forewarn {

// For each row, whether it looks like another shot of the part in the row before: the two are
// closer than rows a little further apart in the stream hardly ever are. A row with a part ID is
// taken at its word. Shuffled rows have no near-copies.
std::vector<bool> FindNearCopies(const Table& table);

}  // namespace forewarn
