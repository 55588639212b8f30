#pragma once

#include <span>
#include <vector>

#include "server/table/table.h"

namespace forewarn {

// For each row, the first row of its group. A group is the rows that are no independent evidence
// of one another, so they share a fold and count as one part: the rows of one part ID, exact
// copies, and consecutive near-copies without part IDs.
std::vector<Row> FindGroupLeaders(const Table& table);

// The first row of each group, ascending.
std::vector<Row> ListGroups(std::span<const Row> leaders);

// What each row counts for in an error rate, so that a part that was shot again and again does not
// decide the rate alone. The rows of one part ID share a weight of 1. Copies without one may be
// different parts that look alike, so each counts until their group would outweigh sampling noise.
std::vector<double> RowWeights(const Table& table, std::span<const Row> leaders);

}  // namespace forewarn
