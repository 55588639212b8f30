#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "forewarn/v1/diagnosis.pb.h"
#include "server/table/table.h"

namespace forewarn {

// The features with few values from which the label can be read, or whether it is the good one, as
// it can from a result written down after inspection. `good_class` is kMissing if it is not known.
std::vector<v1::Leak> FindLeaks(const Table& table, std::span<const Row> group_of,
                                uint32_t good_class);

// The name of a feature that alone predicts nearly every label while most others do not. It may be
// a measurement, for which that is normal. Empty if there is none.
std::string FindGiveaway(const Table& table, std::span<const Row> group_of);

}  // namespace forewarn
