#pragma once

#include <span>
#include <vector>

#include "forewarn/v1/sample.pb.h"
#include "server/table/table.h"

namespace forewarn {

// If a file's samples are sorted by label, shuffles them and returns true. Repeated shots stay side
// by side, and the same samples always get the same order. Samples in time order are left alone,
// however long their runs of one label. They must be valid for a Table.
bool ShuffleIfSortedByLabel(std::span<const v1::Feature> features,
                            std::vector<v1::Sample>& samples);

// Whether the label changes from one part to the next far less often than in a shuffled stream.
bool ArrivesInLabelBlocks(const Table& table, std::span<const Row> leaders);

}  // namespace forewarn
