// What really became of a campaign, measured on the complete data set.

#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/calibration.pb.h"
#include "server/estimation/trials.h"

namespace forewarn {

// In production order, a classifier is judged on this many samples after its training samples.
inline constexpr int kNextSamples = 1000;

using Curves = google::protobuf::RepeatedPtrField<v1::ReferenceCurve>;

// The first of Leite and Brazdil's (2005) training sizes, which grow by factors of √2.
inline constexpr int kFirstPaperSize = 91;

// The training sizes of a shuffled data set's true curves, smallest first. They have the paper's
// sizes, and end at nine tenths of the data set or of the largest plan.
std::vector<int> TrueCurveSizes(int sample_count);

// Each learner's error on other rows after training on random ones.
absl::StatusOr<Curves> MeasureTrueCurves(const Table& table, std::span<const LearnerKind> learners,
                                         const Effort& effort);

// Each learner's error on the kNextSamples rows that follow the first ones, for each of the sizes.
// Every row counts, copies too, as it does on the line.
absl::StatusOr<Curves> MeasureNextErrors(const Table& table, std::span<const int> training_sizes,
                                         std::span<const LearnerKind> learners,
                                         const Effort& effort);

}  // namespace forewarn
