#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>

#include "server/table/table.h"

// How labels vary among similar samples. Rows of one group are never compared with each other, and
// only the order of a feature's values counts, so no unit or outlier changes a result.
namespace forewarn {

inline constexpr size_t kNeighborCount = 16;

// How often a row's label differs from that of its nearest neighbour, its second nearest and so on,
// over at most 1,000 rows. Empty if no row has that many neighbours, or once stopped.
std::optional<std::array<double, kNeighborCount>> MeasureDisagreement(const Table& table,
                                                                      std::span<const Row> leaders,
                                                                      const std::stop_token& stop);

// The signal kGrain, as a mean over the numeric features; 0 if there are none.
double MeasureGrain(const Table& table, std::span<const Row> leaders, uint64_t seed);

}  // namespace forewarn
