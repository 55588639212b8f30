#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/estimation/splits.h"
#include "server/estimation/trials.h"
#include "server/table/table.h"

namespace forewarn {

// Means over the rows that were predicted. Error is bias + variance, and webb_bias + webb_variance.
struct Decomposition {
  double error = 0;
  // Kohavi and Wolpert's terms, both corrected for the finite number of votes.
  double bias = 0;
  double variance = 0;
  // Their variance without the correction, as WEKA reports it.
  double uncorrected_variance = 0;
  // Wrong votes for a row's most-predicted class, and for any other (Webb 2000).
  double webb_bias = 0;
  double webb_variance = 0;
};

// How often one learner named each class for each row. The table must outlive it.
class Votes {
 public:
  // The learner may have been tried on only the first splits.
  Votes(const Table& table, std::span<const Split> splits, const Trials& trials);

  // The row's votes, by class.
  std::span<const uint16_t> of(Row row) const {
    return std::span(counts_).subspan(size_t{row} * class_count_, class_count_);
  }

  // A row with a single vote has no variance, so its error counts as bias. All zero without votes.
  // `weights` is RowWeights' result; without it, all rows count alike, as they do in WEKA.
  Decomposition Decompose(std::span<const double> weights = {}) const;

 private:
  std::span<const uint32_t> labels_;
  uint32_t class_count_;
  std::vector<uint16_t> counts_;
};

}  // namespace forewarn
