// Picked samples can make a class far commoner in training than on the line, and a learner then
// names it too often. Weighting the scores shifts them back (Saerens et al. 2002).

#pragma once

#include <span>
#include <vector>

#include "server/learners/learner.h"
#include "server/table/table.h"

namespace forewarn {

// For each class, the share of its training rows that are fair, to the power `correction`. Empty if
// that is 0.
std::vector<float> PriorWeights(const Table& table, std::span<const Row> train, float correction);

// Weights the scores, which must be those of all classes, and picks the classes afresh. Without
// weights it does nothing.
void ApplyPriorWeights(std::span<const float> weights, Predictions& predictions);

}  // namespace forewarn
