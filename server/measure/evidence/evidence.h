#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/diagnosis.pb.h"
#include "forewarn/v1/settings.pb.h"
#include "server/estimation/effort.h"
#include "server/measure/cross_validation.h"

namespace forewarn {

// The TrialOptions::scored_classes that GatherEvidence needs: the good label, if any row has it.
std::vector<uint8_t> ScoredClasses(const Table& table, const v1::Settings& settings);

// Everything that a diagnosis needs from the samples. Of the settings it reads only the good label
// and the seed. Fits each learner once more, and fails only by being cancelled.
absl::StatusOr<v1::Evidence> GatherEvidence(const CrossValidation& validation,
                                            const v1::Settings& settings, const Effort& effort);

}  // namespace forewarn
