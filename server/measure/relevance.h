#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/table/table.h"

namespace forewarn {

// For each feature, how much more often than chance rows with similar values share a label. It
// takes one row of each group, and is always above 0.
std::vector<float> MeasureRelevance(const Table& table, std::span<const Row> group_of,
                                    uint64_t seed);

}  // namespace forewarn
