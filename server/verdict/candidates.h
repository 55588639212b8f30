// The mistakes of every learner at every threshold.

#pragma once

#include <array>
#include <vector>

#include "common/statistics.h"
#include "forewarn/v1/diagnosis.pb.h"

namespace forewarn {

enum Mistake { kEscape, kOverkill, kError };
inline constexpr std::array kMistakeKinds = {kEscape, kOverkill, kError};

template <typename Value>
using ByMistake = std::array<Value, kMistakeKinds.size()>;

// One learner at one threshold.
struct Candidate {
  const v1::LearnerEvidence* learner = nullptr;
  float threshold = 0;
  std::vector<ByMistake<Tally>> slices;
  ByMistake<Tally> all;
  ByMistake<double> inflations = {};
};

// Each learner's are by ascending threshold. The evidence must outlive them.
std::vector<Candidate> ListCandidates(const v1::LearnerEvidence& learner);
std::vector<Candidate> ListCandidates(const v1::Evidence& evidence);

}  // namespace forewarn
