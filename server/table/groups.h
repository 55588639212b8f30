#pragma once

#include <vector>

#include "server/table/table.h"

namespace forewarn {

// For each row, the first row of its group. A group is the rows that are no independent evidence
// of one another, so they share a fold and count as one part: the rows of one part ID, exact
// copies, and consecutive near-copies without part IDs.
std::vector<Row> FindGroupLeaders(const Table& table);

// What each row counts for in an error rate. The rows of one part ID share a weight of 1, so that a
// part that was shot again and again does not decide the rate alone.
std::vector<double> ShotWeights(const Table& table);

}  // namespace forewarn
