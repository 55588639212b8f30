#pragma once

#include <span>
#include <vector>

#include "server/table/table.h"

namespace forewarn {

// For each row, the first row of its group. A group's rows are not independent of one another, so
// they share a fold and count as one part. Rows are grouped if they have the same part ID, are
// exact copies, are consecutive near-copies without part IDs, or share a lot that was labelled as a
// whole.
std::vector<Row> FindGroups(const Table& table);

// Whether the label hardly changes within a lot. A learner can then recognise the lot in place of
// the defect.
bool IsLabelledByLot(const Table& table);

// The first row of each group, ascending.
std::vector<Row> ListGroups(std::span<const Row> group_of);

// Each row's weight in an error rate, so that one part that was photographed many times does not
// decide the rate. The rows of one part ID share a weight of 1. Copies without a part ID may be
// different parts that look alike, so each weighs 1, up to a cap on their group's total.
std::vector<double> RowWeights(const Table& table, std::span<const Row> group_of);

}  // namespace forewarn
