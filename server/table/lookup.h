// How well a label can be looked up by a key, such as a feature's value or a lot.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/table/column.h"

namespace forewarn {

// The codes of these rows. Being missing is a value too, the one after the column's others.
std::vector<uint32_t> KeysOf(const Column& column, std::span<const Row> rows);

// For each key, the label that most of its rows have, if one does, and otherwise any of theirs.
// kMissing for a key that no row has.
std::vector<uint32_t> MajorityLabels(std::span<const uint32_t> keys,
                                     std::span<const uint32_t> labels);

uint32_t CommonestLabel(std::span<const uint32_t> labels);

// The errors of always answering the commonest label.
uint32_t CountGuessErrors(std::span<const uint32_t> labels);

// The errors of answering for each row what most other rows with its key have, as a share of the
// guess's errors. It is 1 if those are too few to tell.
double LookupErrorShare(std::span<const uint32_t> keys, std::span<const uint32_t> labels);

}  // namespace forewarn
