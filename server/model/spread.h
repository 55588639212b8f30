#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "server/table/column.h"

namespace forewarn {

// Chooses up to `count` of the candidates. They are the columns' first rows, most wanted first, and
// the other rows are labelled samples.
// Each is as far as can be from the labelled samples and from those chosen before it, with a
// handicap for its place in the list. The most doubtful parts alone tend to be much alike, and
// gather where the labels are merely noisy.
std::vector<size_t> SpreadOut(std::span<const Column> columns, size_t candidate_count,
                              size_t count);

}  // namespace forewarn
