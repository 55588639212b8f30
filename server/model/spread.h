#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "forewarn/v1/sample.pb.h"

namespace forewarn {

// Chooses up to `count` of the candidates, which come most wanted first, and gives their indexes.
// Each is as far as can be from the labelled samples and from those chosen before it, with a
// handicap for its place in the list. The most doubtful parts alone tend to be much alike, and
// gather where the labels are merely noisy.
std::vector<size_t> SpreadOut(std::span<const v1::Feature> features,
                              std::span<const v1::Sample> candidates,
                              std::span<const v1::Sample> labelled, size_t count);

}  // namespace forewarn
