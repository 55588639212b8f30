#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/cli/input.h"
#include "client/cli/offline/commands.h"
#include "client/cli/output.h"
#include "client/cli/progress.h"
#include "client/cli/results.pb.h"
#include "client/cli/setting_options.h"
#include "client/cli/shared_options.h"
#include "client/views/sections.h"
#include "common/invalid.h"
#include "common/number_format.h"
#include "common/status_macros.h"
#include "proto/rules.h"
#include "server/estimation/votes.h"
#include "server/measure/fair_samples.h"
#include "server/table/groups.h"

namespace forewarn::cli {
namespace {

struct DecomposeOptions {
  void Declare(OptionList& list) {
    AddSampleFile(list, file);
    AddFirst(list, file);
    AddThreads(list, threads);
    list.AddChoice("--method", {"webb", "kohavi"}, Into(method), "The estimator (default: webb)");
    list.AddList("--learners", learners, "Default: the ten classic learners");
    list.AddCount("--training-size", Into(training_size),
                  "Samples in each training set (default: half; for kohavi, up to 50)");
    list.AddRate("--overlap", Into(overlap),
                 "The share that two training sets have in common (default: the least)");
    list.AddCount("--repeats", Into(repeats),
                  "Predictions for each sample (default: 10; for kohavi, 50)");
    AddSeed(list, Into(seed));
    AddReadingOptions(list, file.reading);
  }

  FileOptions file;
  std::optional<int> threads;
  std::string method = "webb";
  std::vector<std::string> learners;
  std::optional<int> training_size;
  std::optional<double> overlap;
  std::optional<int> repeats;
  uint32_t seed = 0;
};

absl::StatusOr<std::vector<LearnerKind>> FindLearners(const std::vector<std::string>& names) {
  std::vector<LearnerKind> learners;
  if (names.empty()) learners.assign(ClassicLearners().begin(), ClassicLearners().end());
  for (const std::string& name : names) {
    const LearnerKind* learner = FindLearner(name);
    if (learner == nullptr) {
      std::vector<std::string_view> known;
      for (const LearnerKind& kind : AllLearners()) known.push_back(kind.name);
      return Invalid("there is no learner {}; choose from {}", Quoted(name),
                     fmt::join(known, ", "));
    }
    learners.push_back(*learner);
  }
  return learners;
}

absl::StatusOr<std::vector<Split>> MakeSplits(std::span<const Row> group_of,
                                              const DecomposeOptions& options) {
  if (options.method == "webb") {
    return SubSampledSplits(
        group_of, options.seed,
        {options.training_size, options.overlap, options.repeats.value_or(kDefaultRepeats)});
  }
  if (options.overlap) return Invalid("--overlap belongs to --method webb");
  HoldOutOptions hold_out = {.training_size = options.training_size};
  hold_out.repeats = options.repeats.value_or(hold_out.repeats);
  return HoldOutSplits(group_of, options.seed, hold_out);
}

absl::StatusOr<DecomposeResult> MeasureLearners(const Input& input,
                                                std::span<const LearnerKind> learners,
                                                const DecomposeOptions& options) {
  const Progress progress("Measuring learners");
  Table table(input.features);
  table.Append(input.samples);
  const FairSamples samples(table, kMissing, options.seed);
  const std::span<const Row> group_of = samples.group_of();
  FOREWARN_ASSIGN_OR_RETURN(const std::vector<Split> splits, MakeSplits(group_of, options));
  if (splits.empty()) {
    return Invalid("all rows show one part, so none is left to test on; check --part");
  }
  FOREWARN_ASSIGN_OR_RETURN(
      const std::vector<Trials> trials,
      samples.RunTrials(splits, learners, {options.seed, {}}, {ThreadCount(options.threads), {}}));
  DecomposeResult result;
  result.set_sample_count(table.row_count());
  result.set_method(options.method);
  const std::vector<double> weights = RowWeights(samples.table(), group_of);
  for (size_t i = 0; i < learners.size(); ++i) {
    const Decomposition parts = Votes(samples.table(), splits, trials[i]).Decompose(weights);
    LearnerDecomposition& learner = *result.add_learners();
    learner.set_learner(std::string(learners[i].name));
    learner.set_error(parts.error);
    learner.set_bias(parts.bias);
    learner.set_variance(parts.variance);
    learner.set_uncorrected_variance(parts.uncorrected_variance);
    learner.set_webb_bias(parts.webb_bias);
    learner.set_webb_variance(parts.webb_variance);
  }
  return result;
}

absl::Status Decompose(const Context& context, const DecomposeOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const auto learners, FindLearners(options.learners));
  FOREWARN_ASSIGN_OR_RETURN(const Input input, LoadInput(options.file, options.seed));
  FOREWARN_ASSIGN_OR_RETURN(const DecomposeResult result,
                            MeasureLearners(input, learners, options));
  views::Listing listing = {{"Learner", "Error", "Bias", "Variance"}, "lrrr", {}};
  for (const LearnerDecomposition& learner : result.learners()) {
    listing.rows.push_back({learner.learner(), FixedPercent(learner.error()),
                            FixedPercent(learner.bias()), FixedPercent(learner.variance())});
  }
  PrintResult(context, result, StandardOutput().Table(listing));
  return absl::OkStatus();
}

}  // namespace

Command DecomposeCommand() {
  return {.name = "decompose",
          .summary = "Measure the learners' bias and variance on a file",
          .details =
              "webb is Webb and Conilione's sub-sampled cross-validation, by default ten repeats "
              "of two folds. kohavi is Kohavi and Wolpert's hold-out. No server is needed.",
          .example = "decompose parts.csv --first 1000 --learners svm,random_forest",
          .define = Runs(Decompose)};
}

}  // namespace forewarn::cli
