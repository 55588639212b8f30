#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/diagnosis.pb.h"
#include "forewarn/v1/settings.pb.h"
#include "server/estimation/effort.h"
#include "server/measure/cross_validation.h"
#include "server/measure/forward_tests.h"

namespace forewarn {

// The TrialOptions::scored_classes that GatherEvidence needs: the good label, if any row has it.
std::vector<uint8_t> ScoredClasses(const Table& table, const v1::Settings& settings);

// All that a diagnosis needs from the samples, but for the drift. The learners are judged by the
// forward tests if those are given. Of the settings it reads only the good label. It trains
// nothing, and fails only by being stopped.
absl::StatusOr<v1::Evidence> GatherEvidence(const CrossValidation& validation,
                                            const ForwardTests* forward,
                                            const v1::Settings& settings,
                                            const std::stop_token& stop);

}  // namespace forewarn
