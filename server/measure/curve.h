// The learning curve of the samples at hand.

#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/measurement.pb.h"
#include "server/measure/cross_validation.h"

namespace forewarn {

// The shares of the samples that a curve's last three points train on. The middle one is
// cross-validation's. The last is that of ten-fold cross-validation, which defines a final error.
inline constexpr double kEarlyShare = 0.125;
inline constexpr double kValidationShare = 0.5;
inline constexpr double kFinalShare = 0.9;
inline constexpr int kFinalFolds = 10;

// Each learner's error over all the splits' test rows; 0 if there are none.
std::vector<double> ErrorsOf(const Table& table, std::span<const Row> group_of,
                             std::span<const Split> splits, std::span<const Trials> trials);

// Gives each learner of the measurement its curve, unless there was nothing to cross-validate.
// Fails only by being cancelled.
absl::Status AddCurves(const CrossValidation& validation, uint64_t seed, const Effort& effort,
                       v1::Measurement& measurement);

}  // namespace forewarn
