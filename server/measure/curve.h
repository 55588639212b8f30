#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/measurement.pb.h"
#include "server/estimation/trials.h"

// Learning curves as Leite and Brazdil (2005) sample them.
namespace forewarn {

// The runs behind each point.
inline constexpr int kCurveRuns = 10;

// The training sizes round(2^(6 + m/2)) that this many samples can measure, smallest first.
std::vector<int> CurveSizes(int sample_count);

// Each learner's error over all the splits' test rows; 0 if there are none.
absl::StatusOr<std::vector<double>> MeasureErrors(const Table& table, std::span<const Row> group_of,
                                                  std::span<const Split> splits,
                                                  std::span<const LearnerKind> learners,
                                                  uint64_t seed, const Effort& effort);

// Each learner's point at one training size.
absl::StatusOr<std::vector<v1::CurvePoint>> MeasureCurvePoints(
    const Table& table, std::span<const Row> group_of, int training_size,
    std::span<const LearnerKind> learners, uint64_t seed, const Effort& effort);

}  // namespace forewarn
