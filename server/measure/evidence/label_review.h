#pragma once

#include <span>

#include "forewarn/v1/diagnosis.pb.h"
#include "server/measure/evidence/consensus.h"
#include "server/table/table.h"

namespace forewarn {

// Suspect labels, operators who stand out, agreement on shared parts, and disputed parts.
// `good_class` is kMissing if it is not known.
v1::LabelReview ReviewLabels(const Table& table, std::span<const Row> group_of,
                             const Consensus& consensus, uint32_t good_class);

}  // namespace forewarn
