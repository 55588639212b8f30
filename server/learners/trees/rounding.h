#pragma once

#include <cstdint>

#include "server/learners/weight.h"

namespace forewarn {

// A node's branches divide the interval from 0 to 1 by their shares of its training rows. This is
// one branch's part, in units of 2^-32.
struct ShareRange {
  static constexpr double kWhole = 0x1p32;

  static ShareRange Between(Weight begin, Weight end, Weight total) {
    const auto share = [=](Weight part) -> uint64_t {
      return static_cast<int64_t>(InRows(part) / InRows(total) * kWhole);
    };
    return {share(begin), share(end)};
  }

  uint64_t begin = 0;
  uint64_t end = 0;
};

// Shares a row that lacks a node's feature among the branches, in whole units of weight. Exact
// fractions would put the row in every node below, so the work would multiply with the depth.
//
// This is systematic sampling: the row's units are spaced evenly over the interval from 0 to 1,
// from a random start, and each goes to the branch whose range it is in. No weight is lost, and on
// average each branch gets its exact share.
class Rounding {
 public:
  // The units are whole rows, whose entropies can be looked up.
  static Rounding ForGrowing(uint64_t seed) { return {kWeightBits, seed, seed * kMixer}; }

  static Rounding ForPruning(uint64_t seed) { return {kSixteenthBits, seed, seed * kMixer}; }

  // All test rows have the same start, so that a prediction depends on the row's values alone.
  static Rounding ForTesting(uint64_t seed) { return {kSixteenthBits, seed, 0}; }

  // The row's weight in a branch. Its own weight must be a whole number of units.
  uint32_t Part(WeightedRow row, ShareRange range) const {
    const uint64_t start = (offset_ + row.row * step_per_row_) >> 32;
    const uint64_t units = row.weight >> unit_bits_;
    const auto units_below = [=](uint64_t share) { return (units * share + start) >> 32; };
    return (units_below(range.end) - units_below(range.begin)) << unit_bits_;
  }

  // Rows that only pass through a tree cost less than those that grow it, so they are cut finer.
  static constexpr int kSixteenthBits = kWeightBits - 4;

 private:
  static constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;

  Rounding(int unit_bits, uint64_t offset, uint64_t step_per_row)
      : unit_bits_(unit_bits), offset_(offset), step_per_row_(step_per_row) {}

  int unit_bits_;
  uint64_t offset_;
  uint64_t step_per_row_;
};

}  // namespace forewarn
