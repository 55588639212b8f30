#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "server/learners/weight.h"

namespace forewarn {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Entropies here are totals: bits per row, times the number of rows. Those of a split's branches
// therefore simply add up. All are sums of x log2 x, which is looked up for whole numbers of rows.
class EntropyTable {
 public:
  // The value of one in fixed_point().
  static constexpr double kUnit = 0x1p32;

  // Makes room for weights of up to this many rows.
  void Cover(size_t rows) {
    for (size_t n = table_.size(); n <= rows; ++n) {
      const auto x = static_cast<double>(n);
      log2_.push_back(std::log2(x));
      table_.push_back(std::llround(x * log2_.back() * kUnit));
    }
  }

  // n log2 n in fixed point, indexed by n.
  const int64_t* fixed_point() const { return table_.data(); }

  // Returns 0 for 0.
  double Log2(size_t n) const { return log2_[n]; }

  double XLogX(Weight weight) const {
    if (IsWhole(weight)) return static_cast<double>(table_[weight >> kWeightBits]) / kUnit;
    return InRows(weight) * std::log2(InRows(weight));
  }

  double Entropy(std::span<const Weight> class_weights) const {
    Weight total = 0;
    double terms = 0;
    for (const Weight weight : class_weights) {
      total += weight;
      terms += XLogX(weight);
    }
    return XLogX(total) - terms;
  }

 private:
  std::vector<double> log2_ = {0};
  std::vector<int64_t> table_ = {0};
};

}  // namespace forewarn
