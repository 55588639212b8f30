#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "forewarn/v1/measurement.pb.h"
#include "server/estimation/effort.h"
#include "server/measure/cross_validation.h"

// The names of the measured values that tell a curve that will keep falling from one at its floor,
// and a steady line from one that changes.
namespace forewarn {

// A learner's error on the samples it trained on. Absent for learners that remember them all.
inline constexpr char kTrainingError[] = "training_error";

// Disagreement's members, with features weighted by their relevance. Absent with too few parts.
inline constexpr char kNearestDisagreement[] = "nearest_disagreement";
inline constexpr char kCloseDisagreement[] = "close_disagreement";
inline constexpr char kTightDisagreement[] = "tight_disagreement";
// SharedValues' members.
inline constexpr char kSharedValueDisagreement[] = "shared_value_disagreement";
inline constexpr char kDuplicateDisagreement[] = "duplicate_disagreement";
inline constexpr char kLogCombinations[] = "log_combinations";

// SerialCorrelation of the labels, and its mean over the features, weighted by their relevance.
inline constexpr char kLabelCorrelation[] = "label_correlation";
inline constexpr char kFeatureCorrelation[] = "feature_correlation";

// The error of always answering the commonest label, by RowWeights.
inline constexpr char kGuessError[] = "guess_error";

inline constexpr char kFeatureCount[] = "feature_count";

// Adds them to a measurement that has its learners. Fails only by being cancelled.
absl::Status AddSignals(const CrossValidation& validation, uint64_t seed, const Effort& effort,
                        v1::Measurement& measurement);

}  // namespace forewarn
