#pragma once

#include <cstdint>

#include "server/learners/boosting/boosted_trees.h"
#include "server/learners/fold.h"
#include "server/learners/learner.h"

namespace forewarn {

// Gradient-boosted trees (Friedman 2001) for the fold's training rows. docs/challengers.md
// describes the method. After a stop the model is incomplete.
BoostedTrees TrainBoostedTrees(const Fold& fold, const FitOptions& options);

// The most memory that training and predicting take.
uint64_t BoostingBytes(const TableSize& size);

}  // namespace forewarn
