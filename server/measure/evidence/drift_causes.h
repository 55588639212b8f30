#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/statistics.h"
#include "server/measure/row_errors.h"
#include "server/table/table.h"

namespace forewarn {

// The lot that is new from `onset` on and holds most of the errors beyond the usual rate there, or
// the empty text. `weights` is PartWeights.
std::string FindErringLot(const Table& table, const RowErrors& errors,
                          std::span<const double> weights, Row onset, double usual_error);

// Up to three features whose values from `onset` on clearly differ from the earlier ones, furthest
// first. `weights` is PartWeights.
std::vector<std::string> FindMovedFeatures(const Table& table, std::span<const double> weights,
                                           Row onset);

}  // namespace forewarn
