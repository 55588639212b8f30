#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/statistics.h"
#include "server/table/table.h"

namespace forewarn {

// The lot that is new to the table's last rows and holds most of their errors beyond the usual
// rate, or the empty text. `errors` has an entry for each of those rows.
std::string FindErringLot(const Table& table, std::span<const Tally> errors, double usual_error);

// Up to three features whose values from `onset` on clearly differ from the earlier ones, furthest
// first. `weights` is PartWeights.
std::vector<std::string> FindMovedFeatures(const Table& table, std::span<const double> weights,
                                           Row onset);

}  // namespace forewarn
