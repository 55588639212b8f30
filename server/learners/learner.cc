#include "server/learners/learner.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "server/learners/boosting/boosting.h"
#include "server/learners/fold.h"
#include "server/learners/kernels/kernel_machine.h"
#include "server/learners/makers.h"

namespace forewarn {
namespace {

// LIBSVM's copy of the samples, and its cache of kernel values.
uint64_t RbfSvmBytes(const TableSize& size) {
  return 40 * size.rows * size.features() +
         std::min<uint64_t>(4 * size.rows * size.rows, 100 << 20);
}

// Where the labels are noise, each of a hundred trees has about a node for each row.
uint64_t RandomForestBytes(const TableSize& size) { return 5000 * size.rows; }

// A weight for each pair of classes and each axis.
uint64_t SvmBytes(const TableSize& size) {
  return 2 * size.classes * size.classes * (size.features() + size.nominal_values);
}

constexpr auto kLearners = std::to_array<LearnerKind>({
    {.name = "naive_bayes", .make = MakeNaiveBayes},
    {.name = "decision_tree", .make = MakeDecisionTree},
    {.name = "nearest_neighbor", .make = MakeNearestNeighbor, .has_training_error = false},
    {.name = "bagging", .make = MakeBagging},
    {.name = "adaboost", .make = MakeAdaBoost},
    {.name = "random_forest",
     .make = MakeRandomForest,
     .has_training_error = false,
     .model_bytes = RandomForestBytes},
    {.name = "decision_table", .make = MakeDecisionTable},
    {.name = "bayes_net", .make = MakeBayesNet},
    {.name = "svm", .make = MakeSvm, .model_bytes = SvmBytes},
    {.name = "ridor", .make = MakeRidor},
    {.name = "rbf_svm",
     .make = MakeRbfSvm,
     .role = LearnerRole::kOptIn,
     .has_training_error = false,
     .extra_bytes = RbfSvmBytes},
    {.name = "boosting",
     .make = MakeBoosting,
     .role = LearnerRole::kChallenger,
     .has_training_error = false,
     .extra_bytes = BoostingBytes},
    {.name = "kernel_machine",
     .make = MakeKernelMachine,
     .role = LearnerRole::kChallenger,
     .has_training_error = false,
     .extra_bytes = KernelMachineBytes},
});

std::vector<LearnerKind> WithRole(LearnerRole role) {
  std::vector<LearnerKind> learners;
  std::ranges::copy_if(kLearners, std::back_inserter(learners),
                       [&](const LearnerKind& kind) { return kind.role == role; });
  return learners;
}

}  // namespace

void Learner::Predict(const Fold& fold, const FitOptions& options, Predictions& predictions) {
  const std::unique_ptr<Model> model = Train(fold, options);
  if (!options.stop.stop_requested()) predictions = model->Predict(fold.test_rows(), options);
}

std::span<const LearnerKind> AllLearners() { return kLearners; }

std::span<const LearnerKind> ClassicLearners() {
  static const auto* const classic = new auto(WithRole(LearnerRole::kClassic));
  return *classic;
}

const LearnerKind* FindLearner(std::string_view name) {
  const auto* kind = std::ranges::find(kLearners, name, &LearnerKind::name);
  return kind == kLearners.end() ? nullptr : kind;
}

}  // namespace forewarn
