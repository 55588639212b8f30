#pragma once

#include <cstdint>
#include <stop_token>

#include "absl/status/statusor.h"
#include "forewarn/v1/station.pb.h"
#include "server/learners/learner.h"
#include "server/table/table.h"

namespace forewarn {

// Breiman's (2001) permutation importance, on held-out rows of two folds. Fails only by being
// cancelled.
absl::StatusOr<v1::FeatureRanking> RankFeatures(const Table& table, const LearnerKind& learner,
                                                uint64_t seed, const std::stop_token& stop);

}  // namespace forewarn
