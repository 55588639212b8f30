#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "forewarn/v1/measurement.pb.h"
#include "server/diagnosis/cross_validation.h"
#include "server/estimation/effort.h"

// What tells a curve that will keep falling from one at its floor, by name.
namespace forewarn {

// A learner's error when it trains on an eighth of the samples.
inline constexpr char kEarlyError[] = "early_error";
// Its error on the samples it trained on. Absent for learners that remember them all.
inline constexpr char kTrainingError[] = "training_error";

// How often a sample's label differs from that of its nearest neighbour, its 3rd and 4th nearest,
// and its 9th to 16th. The k-th nearest is about as far as the nearest with k times fewer samples,
// so these sketch a learning curve without training. Absent with too few parts.
inline constexpr char kNearestDisagreement[] = "nearest_disagreement";
inline constexpr char kCloseDisagreement[] = "close_disagreement";
inline constexpr char kFarDisagreement[] = "far_disagreement";
// The like along single numeric features: how much less often adjacent values differ in label than
// values 5 to 12 places apart. Trees can use such fine detail once they have the samples.
inline constexpr char kGrain[] = "grain";
// The guess's error by ShotWeights. Absent without part IDs, when the class counts give it.
inline constexpr char kGuessError[] = "guess_error";

inline constexpr char kFeatureCount[] = "feature_count";

// Adds them to a measurement that has its learners. Fails only by being cancelled.
absl::Status AddSignals(const CrossValidation& validation, uint64_t seed, const Effort& effort,
                        v1::Measurement& measurement);

}  // namespace forewarn
