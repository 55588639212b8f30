#pragma once

#include <vector>

#include "server/table/table.h"

namespace forewarn {

// For each row, the row that it is a copy of: the first with the same feature values. If different
// parts would share those values by chance, the row is no copy and gets its own number, since a
// learner may rightly memorise such values.
std::vector<Row> FindExactCopies(const Table& table);

}  // namespace forewarn
