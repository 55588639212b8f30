#pragma once

#include <optional>
#include <span>
#include <stop_token>

#include "server/table/table.h"

namespace forewarn {

// How often a row's label differs from its neighbours'. The k-th nearest is about as far as the
// nearest with k times fewer samples, so these sketch a learning curve without training.
struct Disagreement {
  // With the nearest, and with the 3rd and 4th.
  double nearest = 0;
  double close = 0;
  // TightDisagreement with the nearest.
  double tight = 0;
};

// Distances are weighted sums of the gaps between ranks, so no unit or outlier changes a result.
// Rows of one group are never compared with each other. Empty with too few groups, or once stopped.
std::optional<Disagreement> MeasureDisagreement(const Table& table, std::span<const Row> group_of,
                                                std::span<const float> feature_weights,
                                                const std::stop_token& stop);

}  // namespace forewarn
