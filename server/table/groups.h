#pragma once

#include <span>
#include <vector>

#include "server/table/table.h"

namespace forewarn {

// For each row, its group, named by its first row. A group is rows that are no independent evidence
// of one another, so they share a fold and count as one part: the rows of one part ID, exact
// copies, and consecutive near-copies without part IDs.
std::vector<Row> FindGroups(const Table& table);

// The first row of each group, ascending.
std::vector<Row> ListGroups(std::span<const Row> group_of);

// What each row counts for in an error rate, so that a part that was shot again and again does not
// decide the rate alone. The rows of one part ID share a weight of 1. Copies without one may be
// different parts that look alike, so each counts until their group would outweigh sampling noise.
std::vector<double> RowWeights(const Table& table, std::span<const Row> group_of);

}  // namespace forewarn
