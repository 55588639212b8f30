#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "server/estimation/effort.h"
#include "server/estimation/splits.h"
#include "server/learners/learner.h"
#include "server/table/table.h"

namespace forewarn {

// A trial is one learner's fit and predictions on one split. This holds one learner's trials, in
// the order of the splits.
using Trials = std::vector<Predictions>;

struct TrialOptions {
  uint64_t seed = 0;
  // If not empty, Predictions::scores holds just these classes' scores for each row, in this order.
  std::vector<uint8_t> scored_classes;
  // If not empty, each learner's correction for PriorWeights.
  std::vector<float> prior_corrections = {};
};

// Fits each learner on each split and returns a Trials per learner. A learner's result does not
// depend on which others run. Fails only by being cancelled.
absl::StatusOr<std::vector<Trials>> RunTrials(const Table& table, std::span<const Split> splits,
                                              std::span<const LearnerKind> learners,
                                              const TrialOptions& options, const Effort& effort);

}  // namespace forewarn
