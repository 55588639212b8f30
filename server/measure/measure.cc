#include "server/measure/measure.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/random.h"
#include "server/estimation/votes.h"
#include "server/measure/curve.h"
#include "server/measure/evidence/evidence.h"
#include "server/measure/learner_choice.h"
#include "server/measure/signals.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

constexpr int kLadderStart = 1000;

// The largest never-skipped checkpoint up to this size; 0 if there is none.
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

void CountSamples(const CrossValidation& validation, v1::Measurement& measurement) {
  const Table& table = validation.table;
  measurement.set_sample_count(table.row_count());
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

// Each point is measured once, by the first never-skipped checkpoint that has the samples for it.
absl::Status AddCurvePoints(const CrossValidation& validation, uint64_t seed, const Effort& effort,
                            v1::Measurement& measurement) {
  const int sample_count = measurement.sample_count();
  if (!IsNeverSkipped(sample_count) || validation.splits.empty()) return absl::OkStatus();
  const std::vector<int> sizes = CurveSizes(sample_count);
  for (size_t i = CurveSizes(NeverSkippedUpTo(sample_count - 1)).size(); i < sizes.size(); ++i) {
    const auto points = MeasureCurvePoints(validation.table, validation.group_of, sizes[i],
                                           validation.learners, DeriveSeed(seed, sizes[i]), effort);
    if (!points.ok()) return points.status();
    for (size_t l = 0; l < points->size(); ++l) {
      *measurement.mutable_learners(l)->add_curve() = (*points)[l];
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Measurement> MeasureTable(const Table& table, const v1::Settings& settings,
                                             bool with_evidence, const Effort& effort) {
  const std::vector<Row> group_of = FindGroups(table);
  const std::vector<Split> splits = BlockSplits(group_of, settings.seed());
  const std::vector<LearnerKind> learners = LearnersFor(settings);
  const auto trials =
      RunTrials(table, splits, learners, {settings.seed(), ScoredClasses(table, settings)}, effort);
  if (!trials.ok()) return trials.status();
  const CrossValidation validation{table, group_of, splits, learners, *trials};

  v1::Measurement measurement;
  CountSamples(validation, measurement);
  const std::vector<double> weights = RowWeights(table, group_of);
  for (size_t l = 0; l < learners.size(); ++l) {
    const Decomposition decomposition = Votes(table, splits, (*trials)[l]).Decompose(weights);
    v1::LearnerMeasurement& learner = *measurement.add_learners();
    learner.set_learner(std::string(learners[l].name));
    learner.set_error(decomposition.error);
    learner.set_bias(decomposition.bias);
    learner.set_variance(decomposition.variance);
  }
  absl::Status status = AddSignals(validation, settings.seed(), effort, measurement);
  status.Update(AddCurvePoints(validation, settings.seed(), effort, measurement));
  if (!status.ok()) return status;
  if (with_evidence) {
    auto evidence = GatherEvidence(validation, settings, effort);
    if (!evidence.ok()) return evidence.status();
    *measurement.mutable_evidence() = *std::move(evidence);
  }
  return measurement;
}

}  // namespace

bool IsNeverSkipped(int sample_count) {
  return sample_count > 0 && NeverSkippedUpTo(sample_count) == sample_count;
}

absl::StatusOr<v1::Measurement> Measure(const Table& table, const v1::Settings& settings,
                                        const Effort& effort) {
  return MeasureTable(table, settings, /*with_evidence=*/true, effort);
}

absl::StatusOr<v1::Measurement> MeasureForCalibration(const Table& table,
                                                      const v1::Settings& settings,
                                                      const Effort& effort) {
  return MeasureTable(table, settings, /*with_evidence=*/false, effort);
}

}  // namespace forewarn
