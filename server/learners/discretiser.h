#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/cut_scanner.h"
#include "server/learners/fold.h"

namespace forewarn {

// One feature's bins.
struct Discretisation {
  // Replaces `bins` with the rows' bins. A row without a value gets bin_count, and one with a
  // nominal value that the table lacked gets one more.
  void Apply(std::span<const Column> features, std::span<const Row> rows,
             std::vector<uint32_t>& bins) const;

  uint32_t feature = 0;
  uint32_t bin_count = 0;
  // Of a numeric feature: the highest number of each bin but the last, ascending.
  std::vector<double> thresholds;
};

// Turns one feature at a time into bins: a nominal feature's values, or the intervals of Fayyad and
// Irani's (1993) supervised discretisation.
class Discretiser {
 public:
  // A cut must pay for the bits that say where it is: the logarithm of the number of places that it
  // could be. Those are counted either between all rows or between distinct values.
  enum class CutCost { kRows, kDistinctValues };

  explicit Discretiser(CutCost cost) : cost_(cost) {}

  // Chooses the bins from the training rows.
  Discretisation Fit(const Fold& fold, uint32_t feature);

 private:
  void FindCuts(uint32_t feature, std::vector<IntervalCut>& cuts);
  void Divide(std::span<const Entry> sorted, std::span<const Weight> class_weights,
              bool pays_for_rows, std::vector<IntervalCut>& cuts);

  CutCost cost_;
  const Fold* fold_ = nullptr;
  const Column* column_ = nullptr;
  CutScanner scanner_;
  std::vector<Entry> entries_;
};

}  // namespace forewarn
