#include "server/measure/curve.h"

#include <algorithm>
#include <cmath>

#include "common/random.h"
#include "common/status_macros.h"
#include "server/measure/row_errors.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

// Below the early point, each has a quarter of the next one's training rows, down to this many.
constexpr int kLeastTrainingSize = 25;

// The least numbers of test rows. The last point gets fewer, because each of its folds needs a fit
// on 90% of the rows.
constexpr int kLeastEarlyTests = 1000;
constexpr int kLeastFinalTests = 300;

std::vector<int> EarlySizes(int row_count) {
  std::vector<int> sizes = {std::max(1, static_cast<int>(kEarlyShare * row_count))};
  while (sizes.front() / 4 >= kLeastTrainingSize) sizes.insert(sizes.begin(), sizes.front() / 4);
  return sizes;
}

std::vector<Split> EarlySplits(std::span<const Row> group_of, int size, uint64_t seed) {
  constexpr int kFolds = 4;
  const int rounds = group_of.size() < kLeastEarlyTests ? 2 : 1;
  std::vector<Split> splits;
  for (int round = 0; round < rounds; ++round) {
    std::ranges::move(FoldSplits(group_of, DeriveSeed(seed, round), kFolds, size),
                      std::back_inserter(splits));
  }
  return splits;
}

std::vector<Split> FinalSplits(std::span<const Row> group_of, uint64_t seed) {
  std::vector<Split> splits = FoldSplits(group_of, seed, kFinalFolds);
  const size_t fits = std::ceil(1.0 * kFinalFolds * kLeastFinalTests / group_of.size());
  splits.resize(std::min(splits.size(), fits));
  return splits;
}

void AddPoint(int size, double error, v1::LearnerMeasurement& learner) {
  v1::CurvePoint& point = *learner.add_curve();
  point.set_training_size(size);
  point.set_error(std::clamp(error, 0.0, 1.0));
}

// The rows that are tested may be easier or harder than the rest. So the point is the
// cross-validated error, plus how much better or worse those same rows fared with more training.
absl::Status AddFinalPoints(const CrossValidation& validation, uint64_t seed, const Effort& effort,
                            v1::Measurement& measurement) {
  const Table& table = validation.table;
  const std::vector<Split> splits = FinalSplits(validation.group_of, seed);
  FOREWARN_ASSIGN_OR_RETURN(
      const std::vector<Trials> trials,
      validation.samples.RunTrials(splits, validation.learners, {seed, {}}, effort));
  const std::vector<double> weights = RowWeights(table, validation.group_of);
  for (size_t l = 0; l < trials.size(); ++l) {
    RowErrors changes = CountRowErrors(table, splits, trials[l]);
    std::ranges::transform(changes, CountRowErrors(table, validation.splits, validation.trials[l]),
                           changes.begin(), std::minus());
    v1::LearnerMeasurement& learner = *measurement.mutable_learners(l);
    AddPoint(kFinalShare * validation.samples.all_count(),
             learner.error() + SumErrors(changes, weights).rate(), learner);
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<double> ErrorsOf(const Table& table, std::span<const Row> group_of,
                             std::span<const Split> splits, std::span<const Trials> trials) {
  const std::vector<double> weights = RowWeights(table, group_of);
  std::vector<double> errors;
  errors.reserve(trials.size());
  for (const Trials& own : trials) {
    errors.push_back(SumErrors(CountRowErrors(table, splits, own), weights).rate());
  }
  return errors;
}

absl::Status AddCurves(const CrossValidation& validation, uint64_t seed, const Effort& effort,
                       v1::Measurement& measurement) {
  if (validation.splits.empty()) return absl::OkStatus();
  const int row_count = validation.samples.all_count();
  for (const int size : EarlySizes(row_count)) {
    const uint64_t own_seed = DeriveSeed(seed, size);
    const int fair_size =
        std::max<int>(1, int64_t{size} * validation.table.row_count() / row_count);
    const std::vector<Split> splits = EarlySplits(validation.group_of, fair_size, own_seed);
    FOREWARN_ASSIGN_OR_RETURN(
        const std::vector<Trials> trials,
        validation.samples.RunTrials(splits, validation.learners, {own_seed, {}}, effort));
    const std::vector<double> errors =
        ErrorsOf(validation.table, validation.group_of, splits, trials);
    for (size_t l = 0; l < errors.size(); ++l) {
      AddPoint(size, errors[l], *measurement.mutable_learners(l));
    }
  }
  for (v1::LearnerMeasurement& learner : *measurement.mutable_learners()) {
    AddPoint(kValidationShare * row_count, learner.error(), learner);
  }
  return AddFinalPoints(validation, DeriveSeed(seed, row_count), effort, measurement);
}

}  // namespace forewarn
