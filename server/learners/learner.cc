#include "server/learners/learner.h"

#include <algorithm>
#include <array>

#include "server/learners/makers.h"

namespace forewarn {
namespace {

constexpr auto kLearners = std::to_array<LearnerKind>({
    {"naive_bayes", MakeNaiveBayes},
    {"decision_tree", MakeDecisionTree},
    {"nearest_neighbor", MakeNearestNeighbor},
    {"bagging", MakeBagging},
    {"adaboost", MakeAdaBoost},
    {"random_forest", MakeRandomForest},
    {"decision_table", MakeDecisionTable},
    {"bayes_net", MakeBayesNet},
    {"svm", MakeSvm},
    {"ridor", MakeRidor},
    {"rbf_svm", MakeRbfSvm},
});

}  // namespace

std::span<const LearnerKind> StandardLearners() {
  return AllLearners().first(kLearners.size() - 1);
}

std::span<const LearnerKind> AllLearners() { return kLearners; }

const LearnerKind* FindLearner(std::string_view name) {
  const auto* kind = std::ranges::find(kLearners, name, &LearnerKind::name);
  return kind == kLearners.end() ? nullptr : kind;
}

}  // namespace forewarn
