#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <span>

#include "server/table/table.h"

namespace forewarn {

// A number of rows, in fixed point. A row can count several times in a bootstrap sample, and as a
// fraction below a split on a feature that it lacks. Unlike floats, integers sum exactly in any
// order.
using Weight = int64_t;
inline constexpr int kWeightBits = 24;
inline constexpr Weight kOneRow = Weight{1} << kWeightBits;

// The published algorithms treat differences up to this as ties, whether in rows, bits or
// probability.
inline constexpr double kEpsilon = 1e-6;
inline constexpr Weight kWeightEpsilon = static_cast<Weight>(kEpsilon * kOneRow) + 1;

// Differences up to this share of a quantity are rounding noise.
inline constexpr double kNoise = 1e-9;

inline double InRows(Weight weight) { return static_cast<double>(weight) / kOneRow; }
inline bool IsWhole(Weight weight) { return (weight & (kOneRow - 1)) == 0; }
inline bool WeighsAtLeast(Weight weight, Weight least) { return weight > least - kWeightEpsilon; }

struct WeightedRow {
  Row row;
  uint32_t weight;
};

inline Weight TotalWeight(std::span<const WeightedRow> rows) {
  Weight total = 0;
  for (const WeightedRow& row : rows) total += row.weight;
  return total;
}

inline Weight TotalWeight(std::span<const Weight> weights) {
  return std::accumulate(weights.begin(), weights.end(), Weight{0});
}

// Room for a weight per class.
using ClassWeights = std::array<Weight, kMaxClasses>;

// A row's weight, code and class, packed into one machine word for scans along a sorted feature.
struct Entry {
  static constexpr uint32_t kMissingCode = kMissing >> 8;

  uint32_t code() const { return code_and_label >> 8; }
  uint32_t label() const { return code_and_label & 0xff; }

  uint32_t weight;
  uint32_t code_and_label;
};

}  // namespace forewarn
