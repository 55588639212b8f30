#pragma once

#include <cstdint>
#include <span>

#include "forewarn/v1/diagnosis.pb.h"
#include "server/measure/cross_validation.h"

namespace forewarn {

// ThresholdCounts holds parts in this unit.
inline constexpr double kCountsPerPart = 100;

// Sets a learner's thresholds, slices and inflations from its out-of-fold scores for the good
// class. Each fit's scores count by themselves, since their mean would be an ensemble that nobody
// deploys. `weights` is PartWeights, but 0 for rows that were not tested.
void CountAtThresholds(const CrossValidation& validation, std::span<const double> weights,
                       const Trials& trials, uint32_t good_class, v1::LearnerEvidence& evidence);

}  // namespace forewarn
