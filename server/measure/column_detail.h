#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/table/table.h"

namespace forewarn {

// How labels vary along single features, from one row of each group.
struct ColumnDetail {
  // For each feature, how much more often than chance similar values share a label. Always above 0.
  std::vector<float> relevance;
  // How much less often adjacent values differ in label than values 5 to 12 places apart, as a mean
  // over the numeric features. Trees can use such fine detail once they have the samples.
  double grain = 0;
};

ColumnDetail MeasureColumnDetail(const Table& table, std::span<const Row> group_of, uint64_t seed);

}  // namespace forewarn
