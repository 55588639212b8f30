#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/diagnosis.pb.h"
#include "server/estimation/effort.h"
#include "server/measure/cross_validation.h"

namespace forewarn {

// Trains on the rows before `start` and tests on the rest, but for those of a part that was seen
// earlier, which would test memory.
Split SplitAt(std::span<const Row> group_of, Row start);

// Trains each learner on the earlier rows and tests it on the latest: a quarter of them, and at
// least a block. `row_errors` has each learner's cross-validated error for each row, and `weights`
// is PartWeights. Fails only by being cancelled.
absl::StatusOr<std::vector<v1::Drift>> TestLatestRows(
    const CrossValidation& validation, std::span<const double> weights,
    std::span<const std::vector<float>> row_errors, uint64_t seed, const Effort& effort);

}  // namespace forewarn
