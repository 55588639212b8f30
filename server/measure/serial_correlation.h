// How much each part resembles the one before it. In shuffled data it does not.

#pragma once

#include <span>

#include "server/table/column.h"

namespace forewarn {

// The correlation between neighbouring rows: of their ranks in a numeric column, and as Cohen's
// kappa in a nominal one. 0 for a column that does not vary. Neighbours are passed over if they
// have the same entry in `group_of`, other than kMissing.
double SerialCorrelation(const Column& column, std::span<const uint32_t> group_of);

}  // namespace forewarn
