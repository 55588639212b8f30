#include <fmt/format.h>

#include <algorithm>

#include "client/cli/commands.h"
#include "client/cli/input.h"
#include "client/cli/output.h"
#include "client/cli/progress.h"
#include "client/cli/results.pb.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"
#include "server/estimation/votes.h"
#include "server/table/groups.h"

namespace forewarn::cli {
namespace {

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
                                              const Arguments& arguments) {
  const uint64_t seed = arguments.settings.seed();
  if (arguments.method == "webb") {
    return SubSampledSplits(
        group_of, seed,
        {arguments.training_size, arguments.overlap, arguments.repeats.value_or(kDefaultRepeats)});
  }
  if (arguments.overlap) return Invalid("--overlap belongs to --method webb");
  HoldOutOptions options = {.training_size = arguments.training_size};
  options.repeats = arguments.repeats.value_or(options.repeats);
  return HoldOutSplits(group_of, seed, options);
}

absl::StatusOr<DecomposeResult> Measure(const Input& input, std::span<const LearnerKind> learners,
                                        const Arguments& arguments) {
  const Progress progress("Measuring learners");
  Table table(input.features);
  table.Append(input.samples);
  const std::vector<Row> group_of = FindGroups(table);
  FOREWARN_ASSIGN_OR_RETURN(const std::vector<Split> splits, MakeSplits(group_of, arguments));
  if (splits.empty()) {
    return Invalid("all rows show one part, so none is left to test on; check --part");
  }
  FOREWARN_ASSIGN_OR_RETURN(const std::vector<Trials> trials,
                            RunTrials(table, splits, learners, {arguments.settings.seed(), {}},
                                      {ThreadCount(arguments), {}}));
  DecomposeResult result;
  result.set_sample_count(table.row_count());
  result.set_method(arguments.method);
  const std::vector<double> weights = RowWeights(table, group_of);
  for (size_t i = 0; i < learners.size(); ++i) {
    const Decomposition parts = Votes(table, splits, trials[i]).Decompose(weights);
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

}  // namespace

absl::Status Decompose(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const auto learners, FindLearners(arguments.operands));
  FOREWARN_ASSIGN_OR_RETURN(const Input input, LoadInput(arguments.file, arguments));
  FOREWARN_ASSIGN_OR_RETURN(const DecomposeResult result, Measure(input, learners, arguments));
  views::Listing listing = {{"Learner", "Error", "Bias", "Variance"}, "lrrr", {}};
  for (const LearnerDecomposition& learner : result.learners()) {
    listing.rows.push_back({learner.learner(), views::FixedPercent(learner.error()),
                            views::FixedPercent(learner.bias()),
                            views::FixedPercent(learner.variance())});
  }
  PrintResult(arguments, result, StandardOutput().Table(listing));
  return absl::OkStatus();
}

}  // namespace forewarn::cli
