#pragma once

#include <vector>

#include "server/table/table.h"

namespace forewarn {

// For each row, the first row with the same feature values. A row is its own original where
// different parts would share those values by chance, since a learner may rightly memorise them.
std::vector<Row> FindExactCopies(const Table& table);

}  // namespace forewarn
