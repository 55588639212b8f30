#include "server/measure/curve.h"

#include <cmath>

#include "server/table/groups.h"

namespace forewarn {
namespace {

// Twelve folds leave the first size, 91, out of the first 100 samples.
constexpr int kMostFolds = 12;

// No calibrated data set reaches further, so a larger point would match nothing.
constexpr int kLargestSize = 16384;

}  // namespace

std::vector<int> CurveSizes(int sample_count) {
  std::vector<int> sizes;
  for (int m = 1;; ++m) {
    const int size = std::lround(std::exp2(6 + m / 2.0));
    if (size > kLargestSize || size * kMostFolds > sample_count * (kMostFolds - 1)) return sizes;
    sizes.push_back(size);
  }
}

absl::StatusOr<std::vector<double>> MeasureErrors(const Table& table, std::span<const Row> group_of,
                                                  std::span<const Split> splits,
                                                  std::span<const LearnerKind> learners,
                                                  uint64_t seed, const Effort& effort) {
  TrialOptions options;
  options.seed = seed;
  const auto trials = RunTrials(table, splits, learners, options, effort);
  if (!trials.ok()) return trials.status();
  const std::span<const uint32_t> labels = table.labels().codes();
  const std::vector<double> weights = RowWeights(table, group_of);
  std::vector<double> errors;
  for (const Trials& learner_trials : *trials) {
    double tests = 0;
    double mistakes = 0;
    for (size_t s = 0; s < splits.size(); ++s) {
      for (size_t i = 0; i < splits[s].test.size(); ++i) {
        const Row row = splits[s].test[i];
        tests += weights[row];
        mistakes += learner_trials[s].classes[i] == labels[row] ? 0 : weights[row];
      }
    }
    errors.push_back(tests > 0 ? mistakes / tests : 0);
  }
  return errors;
}

absl::StatusOr<std::vector<v1::CurvePoint>> MeasureCurvePoints(
    const Table& table, std::span<const Row> group_of, int training_size,
    std::span<const LearnerKind> learners, uint64_t seed, const Effort& effort) {
  const bool tight = training_size * kCurveRuns > std::ssize(group_of) * (kCurveRuns - 1);
  std::vector<Split> splits =
      FoldSplits(group_of, seed, tight ? kMostFolds : kCurveRuns, training_size);
  if (splits.size() > kCurveRuns) splits.resize(kCurveRuns);
  const auto errors = MeasureErrors(table, group_of, splits, learners, seed, effort);
  if (!errors.ok()) return errors.status();
  std::vector<v1::CurvePoint> points(learners.size());
  for (size_t l = 0; l < learners.size(); ++l) {
    points[l].set_training_size(training_size);
    points[l].set_error((*errors)[l]);
  }
  return points;
}

}  // namespace forewarn
