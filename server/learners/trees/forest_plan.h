#pragma once

#include "server/learners/fold.h"

namespace forewarn {

// Missing values make a random tree several times as costly. They also make it average over many
// leaves, so that more trees add less. The plan keeps the cost about level as they increase.
struct ForestPlan {
  explicit ForestPlan(const Fold& fold);

  // 100 times the share of the training values that are present, but at least 50.
  int tree_count = 100;
  // A bootstrap draw counts as this many rows, so that Rounding can send its parts down different
  // branches. It is 2 if some values are missing, but no more than a third.
  uint32_t parts_per_draw = 1;
};

}  // namespace forewarn
