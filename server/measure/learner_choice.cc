#include "server/measure/learner_choice.h"

#include <algorithm>
#include <string>

namespace forewarn {
namespace {

const google::protobuf::FieldDescriptor* OptInSetting(const LearnerKind& learner) {
  return v1::Settings::descriptor()->FindFieldByName(std::string(learner.name));
}

}  // namespace

std::vector<LearnerKind> LearnersFor(const v1::Settings& settings) {
  std::vector<LearnerKind> learners;
  for (const LearnerKind& learner : AllLearners()) {
    if (learner.role != LearnerRole::kOptIn ||
        v1::Settings::GetReflection()->GetBool(settings, OptInSetting(learner))) {
      learners.push_back(learner);
    }
  }
  return learners;
}

v1::Settings WithAllLearners() {
  v1::Settings settings;
  for (const LearnerKind& learner : AllLearners()) {
    if (learner.role != LearnerRole::kOptIn) continue;
    v1::Settings::GetReflection()->SetBool(&settings, OptInSetting(learner), true);
  }
  return settings;
}

bool IsOptIn(std::string_view learner) {
  const LearnerKind* kind = FindLearner(learner);
  return kind != nullptr && kind->role == LearnerRole::kOptIn;
}

bool HasOptInLearner(const v1::Measurement& measurement) {
  return std::ranges::any_of(measurement.learners(), IsOptIn, &v1::LearnerMeasurement::learner);
}

}  // namespace forewarn
