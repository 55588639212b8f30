#include "server/learners/trees/forest_plan.h"

#include <algorithm>
#include <cmath>

namespace forewarn {

ForestPlan::ForestPlan(const Fold& fold) {
  // A feature counts by how many values it has, because a mostly empty one is seldom split on.
  double total_weight = 0;
  double weighted_shares = 0;
  for (const Column& column : fold.features()) {
    const auto is_present = [&](Row row) { return column.codes()[row] != kMissing; };
    const double share =
        column.has_missing()
            ? static_cast<double>(std::ranges::count_if(fold.train(), is_present)) /
                  static_cast<double>(fold.train().size())
            : 1;
    total_weight += share;
    weighted_shares += share * share;
  }
  if (weighted_shares == total_weight) return;
  const double present = weighted_shares / total_weight;
  tree_count = static_cast<int>(std::lrint(tree_count * std::max(present, 0.5)));
  if (3 * present >= 2) parts_per_draw = 2;
}

}  // namespace forewarn
