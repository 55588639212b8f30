#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/estimation/splits.h"
#include "server/estimation/trials.h"
#include "server/estimation/votes.h"
#include "server/table/table.h"

namespace forewarn {

// Plain repeated two-fold splits, as WEKA's estimator makes them. The first `always_trained` rows
// are in every training set and in no test set.
std::vector<Split> HalfSplits(uint32_t row_count, int repeats, uint32_t always_trained = 0);

// How two sets of predictions for the same splits compare.
struct Agreement {
  Decomposition ours;
  Decomposition theirs;
  int predictions = 0;
  int differing = 0;

  double differing_share() const { return static_cast<double>(differing) / predictions; }
};

Agreement Compare(const Table& table, std::span<const Split> splits, const Trials& ours,
                  const Trials& theirs);

}  // namespace forewarn
