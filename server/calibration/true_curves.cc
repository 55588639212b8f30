#include "server/calibration/true_curves.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/random.h"
#include "common/status_macros.h"
#include "server/calibration/outcomes.h"
#include "server/measure/curve.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

// A true point has enough runs to test this many rows, which counts an error to half a point, and
// to train on as many, which evens out the luck of small training sets.
constexpr int kRowsPerPoint = 10'000;
// Its runs together train on no more than this, or the largest points would take most of the time.
constexpr int kMostTrainingRows = 54'000;

std::vector<Split> TrueSplits(std::span<const Row> group_of, int size, uint64_t seed) {
  const auto times = [](double whole, double part) {
    return static_cast<int>(std::ceil(whole / part));
  };
  const int rows = group_of.size();
  const int folds =
      std::clamp(std::max(times(rows, rows - size), times(kRowsPerPoint, size)), 3, kFinalFolds);
  const size_t runs =
      std::min(times(kRowsPerPoint, std::min(size, rows / folds)), kMostTrainingRows / size);
  std::vector<Split> splits = FoldSplits(group_of, seed, folds, size);
  splits.resize(std::min(splits.size(), runs));
  for (Split& split : splits) {
    split.test.resize(std::min(split.test.size(), kRowsPerPoint / splits.size()));
  }
  return splits;
}

Curves EmptyCurves(std::span<const LearnerKind> learners) {
  Curves curves;
  for (const LearnerKind& learner : learners) curves.Add()->set_learner(std::string(learner.name));
  return curves;
}

void AddPoints(int size, std::span<const double> errors, Curves& curves) {
  for (int l = 0; l < curves.size(); ++l) {
    v1::CurvePoint& point = *curves[l].add_points();
    point.set_training_size(size);
    point.set_error(errors[l]);
  }
}

absl::StatusOr<std::vector<double>> MeasureErrors(const Table& table, std::span<const Row> group_of,
                                                  std::span<const Split> splits,
                                                  std::span<const LearnerKind> learners,
                                                  uint64_t seed, const Effort& effort) {
  FOREWARN_ASSIGN_OR_RETURN(const std::vector<Trials> trials,
                            RunTrials(table, splits, learners, {seed, {}}, effort));
  return ErrorsOf(table, group_of, splits, trials);
}

}  // namespace

std::vector<int> TrueCurveSizes(int sample_count) {
  std::vector<int> sizes = {16, 32, 64};
  for (int m = 1; m <= 10; ++m) sizes.push_back(std::lround(std::exp2(6 + m / 2.0)));
  for (const int horizon : kHorizons) {
    if (kFinalShare * horizon > sizes.back()) sizes.push_back(kFinalShare * horizon);
  }
  const int last = std::min<int>(sizes.back(), kFinalShare * sample_count);
  // A point close to the last would say little more, for as much time.
  std::erase_if(sizes, [&](int size) { return size * 1.2 > last; });
  sizes.push_back(last);
  return sizes;
}

absl::StatusOr<Curves> MeasureTrueCurves(const Table& table, std::span<const LearnerKind> learners,
                                         const Effort& effort) {
  const std::vector<Row> group_of = FindGroups(table);
  Curves curves = EmptyCurves(learners);
  for (const int size : TrueCurveSizes(table.row_count())) {
    const uint64_t seed = DeriveSeed(1, size);
    FOREWARN_ASSIGN_OR_RETURN(
        const std::vector<double> errors,
        MeasureErrors(table, group_of, TrueSplits(group_of, size, seed), learners, seed, effort));
    AddPoints(size, errors, curves);
  }
  return curves;
}

absl::StatusOr<Curves> MeasureNextErrors(const Table& table, std::span<const int> training_sizes,
                                         std::span<const LearnerKind> learners,
                                         const Effort& effort) {
  std::vector<Row> rows(table.row_count());
  std::iota(rows.begin(), rows.end(), 0);
  Curves curves = EmptyCurves(learners);
  for (const int size : training_sizes) {
    const auto start = rows.begin() + size;
    const Split split = {{rows.begin(), start}, {start, start + kNextSamples}};
    FOREWARN_ASSIGN_OR_RETURN(const std::vector<double> errors,
                              MeasureErrors(table, rows, {&split, 1}, learners, size, effort));
    AddPoints(size, errors, curves);
  }
  return curves;
}

}  // namespace forewarn
