#pragma once

#include <cstdint>
#include <span>

#include "server/learners/node_rows.h"
#include "server/learners/simd/probes.h"

namespace forewarn {

// Rules out most features before a rule's next condition is sought exactly. The node has rows of
// weight one, default rows in node class 0 and exceptions in node class 1.
//
// Writes for each feature a gain that none of its conditions exceeds. Returns a gain that some
// numeric condition with `least_side` rows on both sides does exceed, or else 0.
float ScreenConditions(const NodeRows& node, std::span<const Probes::Feature> features,
                       uint32_t least_side, std::span<float> ceilings);

}  // namespace forewarn
