#include "server/measure/measure.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/random.h"
#include "common/status_macros.h"
#include "server/estimation/votes.h"
#include "server/measure/curve.h"
#include "server/measure/evidence/drift.h"
#include "server/measure/evidence/evidence.h"
#include "server/measure/forward_tests.h"
#include "server/measure/learner_choice.h"
#include "server/measure/signals.h"
#include "server/measure/steadiness.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

constexpr int kLadderStart = 1000;

void CountSamples(const CrossValidation& validation, v1::Measurement& measurement) {
  const Table& table = validation.table;
  measurement.set_sample_count(validation.samples.all_count());
  measurement.set_picked_count(validation.samples.picked_count());
  for (uint32_t label = 0; label < table.class_count(); ++label) {
    measurement.add_classes()->set_label(table.labels().categories().text(label));
  }
  for (const uint32_t label : table.labels().codes()) {
    v1::ClassCount& count = *measurement.mutable_classes(label);
    count.set_sample_count(count.sample_count() + 1);
  }
  const std::vector<double> parts = WeighClasses(table, PartWeights(validation));
  for (uint32_t label = 0; label < table.class_count(); ++label) {
    measurement.mutable_classes(label)->set_part_count(std::lround(parts[label]));
  }
  measurement.set_part_count(ListGroups(validation.group_of).size());
}

// Votes steady a row's error, while more rows steady the mean, so the repeats fall as the rows
// grow. Bias needs two. The challengers are slow and play no part in the bias line.
int RepeatsFor(LearnerRole role, int row_count) {
  const int votes = role == LearnerRole::kClassic ? 10'000 : 2'000;
  return std::clamp(votes / std::max(row_count, 1), 2, kDefaultRepeats);
}

// Learners of one role are adjacent, and take the same splits.
absl::StatusOr<std::vector<Trials>> CrossValidate(const FairSamples& samples,
                                                  std::span<const Split> splits,
                                                  std::span<const LearnerKind> learners,
                                                  const TrialOptions& options,
                                                  const Effort& effort) {
  std::vector<Trials> all;
  for (auto first = learners.begin(); first != learners.end();) {
    const auto end = std::find_if(
        first, learners.end(), [&](const LearnerKind& other) { return other.role != first->role; });
    const size_t fits = 2 * RepeatsFor(first->role, samples.all_count());
    FOREWARN_ASSIGN_OR_RETURN(std::vector<Trials> trials,
                              samples.RunTrials(splits.first(std::min(fits, splits.size())),
                                                {first, end}, options, effort));
    std::ranges::move(trials, std::back_inserter(all));
    first = end;
  }
  return all;
}

void AddDecompositions(const CrossValidation& validation, v1::Measurement& measurement) {
  const std::vector<double> weights = RowWeights(validation.table, validation.group_of);
  for (size_t l = 0; l < validation.learners.size(); ++l) {
    const Decomposition decomposition =
        Votes(validation.table, validation.splits, validation.trials[l]).Decompose(weights);
    v1::LearnerMeasurement& learner = *measurement.add_learners();
    learner.set_learner(std::string(validation.learners[l].name));
    learner.set_error(decomposition.error);
    learner.set_prior_correction(validation.samples.PriorCorrectionOf(learner.learner()));
    learner.set_bias(decomposition.bias);
    learner.set_variance(decomposition.variance);
  }
}

}  // namespace

int NeverSkippedUpTo(int sample_count) {
  if (sample_count <= kLadderStart) return sample_count / kCheckpointStep * kCheckpointStep;
  int64_t last = kLadderStart;
  for (int rung = 1;; ++rung) {
    const int64_t next =
        std::llround(kLadderStart * std::exp2(rung / 2.0) / kCheckpointStep) * kCheckpointStep;
    if (next > sample_count) return last;
    last = next;
  }
}

int MeasuredSize(const v1::Measurement& measurement) {
  if (measurement.has_base_size()) return measurement.base_size();
  return measurement.has_subsample_size() ? measurement.subsample_size()
                                          : measurement.sample_count();
}

bool IsNeverSkipped(int sample_count) {
  return sample_count > 0 && NeverSkippedUpTo(sample_count) == sample_count;
}

absl::StatusOr<v1::Measurement> Measure(const Table& table, const v1::Settings& settings,
                                        const Effort& effort) {
  FairSamples samples(table, table.labels().categories().Find(settings.good_label()),
                      settings.seed());
  const std::span<const Row> group_of = samples.group_of();
  const std::vector<Split> splits =
      BlockSplits(group_of, settings.seed(), RepeatsFor(LearnerRole::kClassic, table.row_count()));
  const std::vector<LearnerKind> learners = LearnersFor(settings);
  FOREWARN_RETURN_IF_ERROR(
      samples.FitPriorCorrections(std::span(splits).first(std::min<size_t>(2, splits.size())),
                                  learners, settings.seed(), effort));
  const TrialOptions options = {settings.seed(), ScoredClasses(table, settings)};
  FOREWARN_ASSIGN_OR_RETURN(const std::vector<Trials> trials,
                            CrossValidate(samples, splits, learners, options, effort));
  const CrossValidation validation{samples, samples.table(), group_of, splits, learners, trials};
  FOREWARN_ASSIGN_OR_RETURN(const ForwardTests forward,
                            RunForwardTests(validation, options, effort));

  v1::Measurement measurement;
  CountSamples(validation, measurement);
  AddDecompositions(validation, measurement);
  AddBlockErrors(validation, forward, measurement);
  FOREWARN_RETURN_IF_ERROR(AddSignals(validation, settings.seed(), effort, measurement));
  FOREWARN_RETURN_IF_ERROR(AddCurves(validation, settings.seed(), effort, measurement));

  v1::Drift drift = FindDrift(validation, forward);
  measurement.set_unsteady(IsUnsteady(validation, measurement, drift));
  if (!measurement.unsteady()) measurement.set_fair_defect_parts(samples.fair_defect_parts());
  FOREWARN_ASSIGN_OR_RETURN(*measurement.mutable_evidence(),
                            GatherEvidence(validation, measurement.unsteady() ? &forward : nullptr,
                                           settings, effort.stop));
  *measurement.mutable_evidence()->mutable_drift() = std::move(drift);
  return measurement;
}

}  // namespace forewarn
