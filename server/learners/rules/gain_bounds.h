#pragma once

#include <cstdint>
#include <span>

#include "server/learners/node_rows.h"
#include "server/learners/simd/histograms.h"

namespace forewarn {

// Bounds the gain of a rule's next condition from histograms, so that most features need no exact
// scan. The node's rows must each weigh one, with the default rows in node class 0 and the
// exceptions in node class 1.
//
// Writes an upper bound on the gain of each feature's conditions. Returns a lower bound on the gain
// of the best numeric condition that has `min_side` rows on both sides, or else 0.
float BoundConditionGains(const NodeRows& node, std::span<const Histograms::Feature> features,
                          uint32_t min_side, std::span<float> upper_bounds);

// For a numeric feature with shared edges, a mask of the bins that may hold a cut with a gain above
// `to_beat`. A cut between two bins belongs to both.
uint64_t BinsThatMayGain(const NodeRows& node, const Histograms::Feature& feature,
                         uint32_t min_side, float to_beat);

}  // namespace forewarn
