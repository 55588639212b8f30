#pragma once

#include <span>
#include <string>

#include "server/table/table.h"

namespace forewarn {

// The name of a feature that alone predicts nearly every label while most others do not, as a
// result written down after inspection would. Empty if there is none.
std::string FindLeakingFeature(const Table& table, std::span<const Row> group_of);

}  // namespace forewarn
