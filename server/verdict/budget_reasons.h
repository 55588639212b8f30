#pragma once

#include "forewarn/v1/checkpoint.pb.h"
#include "proto/wording.h"

namespace forewarn {

// Says what it takes to prove the limits, for a checkpoint whose diagnosis has a budget.
void AddBudget(const v1::Checkpoint& checkpoint, int planned_samples, Reasons& reasons);

// Says how far a limit would have to be relaxed, if that is known.
void AddProvableLimits(const v1::Budget& budget, Reasons& reasons);

}  // namespace forewarn
