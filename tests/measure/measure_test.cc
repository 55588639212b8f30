#include "server/measure/measure.h"

#include <gmock/gmock.h>

#include <cmath>
#include <stop_token>

#include "absl/strings/str_cat.h"
#include "common/random.h"
#include "proto/settings.h"
#include "server/calibration/packing.h"
#include "server/estimation/votes.h"
#include "server/table/groups.h"
#include "server/verdict/checkpoint.h"
#include "tests/support/fixtures.h"

namespace forewarn {
namespace {

using testing::ElementsAre;

DataSet Overlapping(int sample_count) { return Clusters(kEvenShares, 3, 2, {sample_count, 1}); }

TEST(Measure, NeverSkipsTheFirstTenCheckpointsOrTheLadder) {
  std::vector<int> sizes;
  for (int size = 0; size <= 12000; size += 100) {
    if (IsNeverSkipped(size)) sizes.push_back(size);
  }
  EXPECT_THAT(sizes, ElementsAre(100, 200, 300, 400, 500, 600, 700, 800, 900, 1000, 1400, 2000,
                                 2800, 4000, 5700, 8000, 11300));
}

TEST(Measure, OnlySettingsThatChangeTrainingNeedNewMeasurements) {
  v1::Settings other = Aiming(0.1);
  other.set_planned_samples(800);
  other.set_seed(0);
  EXPECT_TRUE(MeasuresAlike({}, other));
  other.set_seed(1);
  EXPECT_FALSE(MeasuresAlike({}, other));
  other.Clear();
  other.set_good_label("ok");
  EXPECT_FALSE(MeasuresAlike({}, other));
  other.Clear();
  other.set_rbf_svm(true);
  EXPECT_FALSE(MeasuresAlike({}, other));
}

TEST(Measure, EqualsAPlainDecompositionWithTheSameSeed) {
  const Table table = TableOf(Overlapping(200), 200);
  v1::Settings settings;
  settings.set_seed(7);
  settings.set_good_label("class1");
  const v1::Measurement measurement = Measure(table, settings, {}).value();
  const std::vector<Split> splits = BlockSplits(FindGroups(table), 7);
  const auto trials = RunTrials(table, splits, ClassicLearners(), {7, {}}, {}).value();
  ASSERT_EQ(measurement.learners_size(), 12);
  for (int l = 0; l < 10; ++l) {
    const Decomposition expected = Votes(table, splits, trials[l]).Decompose();
    EXPECT_EQ(measurement.learners(l).learner(), ClassicLearners()[l].name);
    EXPECT_EQ(measurement.learners(l).error(), expected.error);
    EXPECT_EQ(measurement.learners(l).bias(), expected.bias);
    EXPECT_EQ(measurement.learners(l).variance(), expected.variance);
  }
}

TEST(Measure, ThreadsChangeNothing) {
  const Table table = TableOf(Overlapping(200), 200);
  EXPECT_EQ(Pack(Measure(table, {}, {1, {}}).value()), Pack(Measure(table, {}, {3, {}}).value()));
}

TEST(Measure, TheCurveIsOfTheSamplesAtHandAndFallsAsTheyAreLearnt) {
  const v1::Measurement measurement = MeasureAll(Checkerboard(4, {1000}));
  const v1::LearnerMeasurement& forest = measurement.learners(5);
  std::vector<int> sizes;
  double last = 1;
  for (const v1::CurvePoint& point : forest.curve()) {
    sizes.push_back(point.training_size());
    EXPECT_LT(point.error(), last);
    last = point.error();
  }
  EXPECT_THAT(sizes, ElementsAre(31, 125, 500, 900));
  EXPECT_EQ(forest.curve(2).error(), forest.error());
}

TEST(Measure, OrderMattersOnlyWhereTheLineHasOne) {
  for (uint64_t seed = 0; seed < 2; ++seed) {
    const Generated options = {.sample_count = 1200, .idle_features = 1, .seed = seed};
    for (DataSet data_set : {LotsOfOneLabel(8, 0, options), MovingDefectRate(100, 2, options),
                             Wandering(3, 2, options)}) {
      EXPECT_TRUE(MeasureAll(data_set).unsteady()) << seed;
      Random(seed).Shuffle(data_set.samples);
      EXPECT_FALSE(MeasureAll(data_set).unsteady()) << seed;
    }
  }
}

TEST(Measure, StopsWhenCancelled) {
  std::stop_source source;
  source.request_stop();
  EXPECT_EQ(Measure(TableOf(Overlapping(100), 100), {}, {1, source.get_token()}).status().code(),
            absl::StatusCode::kCancelled);
}

TEST(Measure, AColumnsUnitChangesNoForecast) {
  const auto best_error = [](double unit) {
    DataSet data_set = Overlapping(200);
    for (v1::Sample& sample : data_set.samples) sample.set_numbers(0, sample.numbers(0) * unit);
    return MakeCheckpoint(MeasureAll(data_set), {}, ShippedCalibration())->best_error().predicted();
  };
  const double plain = best_error(1);
  EXPECT_NEAR(best_error(1e-9), plain, 0.001);
  EXPECT_NEAR(best_error(1e30), plain, 0.001);
}

struct Oddity {
  const char* name;
  void (*apply)(int row, v1::Sample& sample);
};

class OddTables : public testing::TestWithParam<Oddity> {};

void ExpectOrdered(const v1::Bounded& bounds) {
  EXPECT_LE(0, bounds.lower());
  EXPECT_LE(bounds.lower(), bounds.predicted());
  EXPECT_LE(bounds.predicted(), bounds.upper());
  EXPECT_LE(bounds.upper(), 1);
}

TEST_P(OddTables, GiveOrderedBoundsAndAMessage) {
  DataSet data_set = Overlapping(200);
  for (int row = 0; row < 200; ++row) GetParam().apply(row, data_set.samples[row]);
  const auto checkpoint =
      MakeCheckpoint(MeasureAll(data_set), Aiming(0.1), ShippedCalibration()).value();
  ExpectOrdered(checkpoint.best_error());
  ExpectOrdered(checkpoint.current_error());
  for (const v1::LearnerForecast& learner : checkpoint.learners()) {
    ExpectOrdered(learner.bias_line());
    ExpectOrdered(learner.final_error());
    EXPECT_TRUE(std::isfinite(learner.adapted_curves_error()));
  }
  EXPECT_THAT(checkpoint.message(), testing::Not(testing::HasSubstr("nan")));
}

INSTANTIATE_TEST_SUITE_P(
    Measure, OddTables,
    testing::Values(
        Oddity{"OneClass", [](int, v1::Sample& s) { s.set_label("ok"); }},
        Oddity{"LoneSample",
               [](int row, v1::Sample& s) { s.set_label(row == 150 ? "odd" : "ok"); }},
        Oddity{"ManyClasses", [](int row, v1::Sample& s) { s.set_label(absl::StrCat(row % 64)); }},
        Oddity{"OnePart", [](int, v1::Sample& s) { s.set_part("only"); }},
        Oddity{"TwoParts", [](int row, v1::Sample& s) { s.set_part(row % 2 ? "a" : "b"); }},
        Oddity{"IdenticalRows",
               [](int, v1::Sample& s) { std::ranges::fill(*s.mutable_numbers(), 1); }},
        Oddity{"AllMissing",
               [](int, v1::Sample& s) { std::ranges::fill(*s.mutable_numbers(), NAN); }}),
    [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace forewarn
