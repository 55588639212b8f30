#pragma once

#include <array>

#include "server/table/table.h"

namespace forewarn {

// The measures that Leite and Brazdil's baseline, MDC, matches data sets by: the samples, the
// shares of nominal features, of missing values and of numeric features with outliers, the class
// entropy, the nominal features' mean information on the class, and the numeric features' canonical
// correlation with it. The paper only cites the list, so this is a reconstruction.
std::array<double, 7> Characterize(const Table& table);

}  // namespace forewarn
