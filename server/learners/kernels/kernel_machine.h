#pragma once

#include <cstddef>
#include <cstdint>

#include "server/learners/fold.h"
#include "server/learners/kernels/kernel_model.h"
#include "server/learners/learner.h"

namespace forewarn {

// A machine's cost grows with the square of its rows, so none gets more than these.
inline constexpr size_t kMostRegionRows = 3000;

// Support vector machines with a radial kernel for the fold's training rows. docs/challengers.md
// describes the method. After a stop the model is incomplete.
KernelModel TrainKernelModel(const Fold& fold, const FitOptions& options,
                             size_t most_region_rows = kMostRegionRows);

// The most memory that training and predicting take.
uint64_t KernelMachineBytes(const TableSize& size);

}  // namespace forewarn
