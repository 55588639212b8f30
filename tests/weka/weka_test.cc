#include "tests/weka/weka.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/random.h"
#include "forewarn/v1/sample.pb.h"
#include "gtest/gtest.h"
#include "tests/weka/agreement.h"
#include "tests/weka/corpus.h"

namespace forewarn {
namespace {

constexpr int kRows = 302;
constexpr int kRepeats = 5;
// WEKA's nearest neighbour widens its ranges with each test row. Two rows that hold every column's
// extremes and are always trained on leave it nothing to widen.
constexpr int kExtremeRows = 2;

struct Shape {
  const char* name;
  int numeric_features;
  int nominal_features;
  int classes;
  double missing_share;
  // Added to Tolerance::differing for the forest, which has half of WEKA's trees at worst.
  double forest_allowance = 0;
};

void PrintTo(const Shape& shape, std::ostream* out) { *out << shape.name; }

// Each class leans towards a value of its own in each feature, and the classes overlap widely.
v1::Sample MakeSample(const Shape& shape, int row, Random& random) {
  // Two statements, since compilers evaluate arguments in different orders.
  const uint32_t least_label = random.Below(shape.classes / 2 + 1);
  const uint32_t label = std::max(random.Below(shape.classes), least_label);
  Random leanings(label);
  const auto missing = [&] { return row >= kExtremeRows && random.Unit() < shape.missing_share; };
  v1::Sample sample;
  sample.set_id(std::to_string(row));
  sample.set_label(std::to_string(label));
  for (int feature = 0; feature < shape.numeric_features; ++feature) {
    double value = 1.2 * leanings.Unit() + random.Unit() + random.Unit();
    if (row < kExtremeRows) value = 3.2 * row;
    // Every third feature repeats its values, as counts do.
    if (feature % 3 == 2) value = std::round(value * 4);
    sample.add_numbers(missing() ? std::numeric_limits<double>::quiet_NaN()
                                 : value * (feature + 1) - feature);
  }
  for (int feature = 0; feature < shape.nominal_features; ++feature) {
    const uint32_t values = 2 + feature % 4;
    const uint32_t favourite = leanings.Below(values);
    const uint32_t value = random.Unit() < 0.45 ? favourite : random.Below(values);
    sample.add_categories(missing() ? "" : std::to_string(value));
  }
  return sample;
}

Table GenerateTable(const Shape& shape) {
  std::vector<v1::Feature> features(shape.numeric_features + shape.nominal_features);
  for (int i = 0; i < std::ssize(features); ++i) {
    features[i].set_name(std::to_string(i));
    features[i].set_type(i < shape.numeric_features ? v1::FEATURE_TYPE_NUMERIC
                                                    : v1::FEATURE_TYPE_NOMINAL);
  }
  Random random(7);
  std::vector<v1::Sample> samples;
  samples.reserve(kRows);
  for (int row = 0; row < kRows; ++row) samples.push_back(MakeSample(shape, row, random));
  return MakeTable(features, samples);
}

struct Tolerance {
  // In error and in bias.
  double gap = 0;
  // The share of predictions that may differ, beyond those that WEKA itself changes when its
  // training rows come in another order.
  double differing = 0;
};

// Learners that are not listed must match row for row.
std::optional<Tolerance> ToleranceOf(std::string_view learner) {
  const std::map<std::string_view, Tolerance> tolerances = {
      {"svm", {0.005, 0.005}},
      {"random_forest", {0.02, 0.025}},
      {"bagging", {0.03, 0.035}},
      {"ridor", {0.045, 0.05}},
      // WEKA leaves the first row of each cell uncounted, which costs it much on so few rows.
      {"decision_table", {0.06, 0.08}}};
  const auto found = tolerances.find(learner);
  return found == tolerances.end() ? std::nullopt : std::optional(found->second);
}

class WekaTest : public testing::TestWithParam<Shape> {};

TEST_P(WekaTest, EachLearnerAgrees) {
  const Table table = GenerateTable(GetParam());
  const std::vector<Split> splits = HalfSplits(kRows, kRepeats, kExtremeRows);
  std::vector<Split> reversed = splits;
  for (Split& split : reversed) std::ranges::reverse(split.train);
  const std::array jobs = {WriteWekaJob(FOREWARN_WEKA_CACHE, table, splits),
                           WriteWekaJob(FOREWARN_WEKA_CACHE, table, reversed)};
  ASSERT_EQ(RunWekaJobs(jobs), absl::OkStatus());

  for (const LearnerKind& learner : ClassicLearners()) {
    SCOPED_TRACE(learner.name);
    const Trials ours = RunTrials(table, splits, {&learner, 1}, {}, {}).value()[0];
    const Trials weka = ReadWekaResult(jobs[0], learner.name).trials;
    const Agreement agreement = Compare(table, splits, ours, weka);
    const std::optional<Tolerance> tolerance = ToleranceOf(learner.name);
    if (!tolerance) {
      EXPECT_EQ(agreement.differing, 0);
      continue;
    }
    EXPECT_NEAR(agreement.ours.error, agreement.theirs.error, tolerance->gap);
    EXPECT_NEAR(agreement.ours.bias, agreement.theirs.bias, tolerance->gap);
    const Agreement with_itself =
        Compare(table, splits, ReadWekaResult(jobs[1], learner.name).trials, weka);
    const double allowance = learner.name == "random_forest" ? GetParam().forest_allowance : 0;
    EXPECT_LE(agreement.differing_share(),
              with_itself.differing_share() + tolerance->differing + allowance);
  }
}

INSTANTIATE_TEST_SUITE_P(Shapes, WekaTest,
                         testing::Values(Shape{"Numeric", 7, 0, 2, 0}, Shape{"Nominal", 0, 9, 3, 0},
                                         Shape{"MissingValues", 5, 4, 3, 0.15},
                                         Shape{"MostlyMissing", 5, 4, 3, 0.6, 0.02},
                                         Shape{"ManyClasses", 6, 3, 9, 0}));

}  // namespace
}  // namespace forewarn
