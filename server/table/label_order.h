#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "forewarn/v1/sample.pb.h"
#include "server/table/table.h"

namespace forewarn {

// Whether each label comes in a single block. A label that comes back, if only once, may be that of
// a line which failed for a spell.
bool IsSortedByLabel(std::span<const v1::Sample> samples);

// Repeated shots stay side by side, since only that shows them to be such. The samples must be
// valid for a Table.
void ShuffleParts(std::span<const v1::Feature> features, uint64_t seed,
                  std::vector<v1::Sample>& samples);

// Whether the label changes from one part to the next far less often than in a shuffled stream.
bool ArrivesInLabelBlocks(const Table& table, std::span<const Row> group_of);

}  // namespace forewarn
