#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "forewarn/v1/measurement.pb.h"
#include "server/estimation/effort.h"
#include "server/measure/cross_validation.h"

// What tells a curve that will keep falling from one at its floor, by name.
namespace forewarn {

// A learner's error when it trains on an eighth of the samples.
inline constexpr char kEarlyError[] = "early_error";
// Its error on the samples it trained on. Absent for learners that remember them all.
inline constexpr char kTrainingError[] = "training_error";

// Disagreement's members, with features weighted by their relevance. Absent with too few parts.
inline constexpr char kNearestDisagreement[] = "nearest_disagreement";
inline constexpr char kCloseDisagreement[] = "close_disagreement";
inline constexpr char kFarDisagreement[] = "far_disagreement";
inline constexpr char kTightDisagreement[] = "tight_disagreement";
// ColumnDetail's.
inline constexpr char kGrain[] = "grain";
// SharedValues'.
inline constexpr char kKinDisagreement[] = "kin_disagreement";
inline constexpr char kTwinDisagreement[] = "twin_disagreement";
inline constexpr char kLogCells[] = "log_cells";

// The error of always answering the commonest label, by RowWeights.
inline constexpr char kGuessError[] = "guess_error";

inline constexpr char kFeatureCount[] = "feature_count";

// Adds them to a measurement that has its learners. Fails only by being cancelled.
absl::Status AddSignals(const CrossValidation& validation, uint64_t seed, const Effort& effort,
                        v1::Measurement& measurement);

}  // namespace forewarn
