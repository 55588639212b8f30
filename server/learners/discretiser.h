#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/cut_scanner.h"
#include "server/learners/fold.h"

namespace forewarn {

// Turns one feature at a time into bins: a nominal feature's values, or the intervals of Fayyad and
// Irani's (1993) supervised discretisation.
class Discretiser {
 public:
  // A cut must pay for the bits that say where it is: the logarithm of the number of places that it
  // could be. Those are counted either between all rows or between distinct values.
  enum class CutCost { kRows, kDistinctValues };

  explicit Discretiser(CutCost cost) : cost_(cost) {}

  // Chooses the bins from the training rows. The fold must outlive their use.
  void Fit(const Fold& fold, uint32_t feature);

  uint32_t bin_count() const {
    return column_->numeric() ? thresholds_.size() + 1 : column_->cardinality();
  }

  // Replaces `bins` with the rows' bins. A row without a value gets bin_count().
  void Apply(std::span<const Row> rows, std::vector<uint32_t>& bins);

 private:
  void FindCuts(uint32_t feature, std::vector<IntervalCut>& cuts);
  void Divide(std::span<const Entry> sorted, std::span<const Weight> class_weights,
              bool pays_for_rows, std::vector<IntervalCut>& cuts);

  CutCost cost_;
  const Fold* fold_ = nullptr;
  const Column* column_ = nullptr;
  CutScanner scanner_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> codes_;
  // The first code of each bin but the lowest, ascending.
  std::vector<uint32_t> thresholds_;
};

}  // namespace forewarn
