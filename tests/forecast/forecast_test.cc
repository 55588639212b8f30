#include <gmock/gmock.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "proto/settings.h"
#include "server/forecast/inputs.h"
#include "server/verdict/checkpoint.h"
#include "server/verdict/comparison.h"
#include "tests/support/fixtures.h"

namespace forewarn {
namespace {

using testing::HasSubstr;

v1::Measurement Board() { return MeasureAll(Checkerboard(4, {300, 0, 0, 1})); }

v1::Checkpoint Under(const v1::Measurement& measurement, const v1::Settings& settings) {
  return MakeCheckpoint(measurement, settings, ShippedCalibration()).value();
}

double Width(const v1::Bounded& bounds) {
  return Stabilize(bounds.upper()) - Stabilize(bounds.lower());
}

TEST(Forecast, RanksTheLearnersAndAppliesTheStoredLine) {
  const v1::Checkpoint checkpoint = Under(Board(), {});
  ASSERT_EQ(checkpoint.ranking_size(), 12);
  EXPECT_EQ(checkpoint.best_learner(), checkpoint.ranking(0));
  EXPECT_THAT(checkpoint.best_learner(),
              testing::AnyOf("random_forest", "nearest_neighbor", "boosting", "kernel_machine"));
  double last = 0;
  for (const std::string& name : checkpoint.ranking()) {
    const auto learner =
        std::ranges::find(checkpoint.learners(), name, &v1::LearnerForecast::learner);
    EXPECT_LE(std::exchange(last, learner->final_error().predicted()),
              learner->final_error().predicted());
    EXPECT_NEAR(learner->bias_line().predicted(),
                checkpoint.line().intercept() + checkpoint.line().slope() * learner->bias(), 1e-9);
    EXPECT_EQ(learner->curve_size(), 3);
    EXPECT_TRUE(learner->has_adapted_curves_error());
  }
}

TEST(Forecast, TheOutlookRunsFromTheSamplesAtHandToThePlan) {
  const v1::Checkpoint checkpoint = Under(Board(), {});
  const v1::OutlookPoint& first = checkpoint.outlook(0);
  const v1::OutlookPoint& last = *checkpoint.outlook().rbegin();
  EXPECT_EQ(first.sample_count(), 300);
  EXPECT_EQ(first.best_error().upper(), checkpoint.current_error().upper());
  EXPECT_EQ(last.sample_count(), PlannedSamples({}));
  EXPECT_EQ(last.best_error().lower(), checkpoint.best_error().lower());
  EXPECT_LT(last.best_error().predicted(), first.best_error().predicted() - 0.03);
}

TEST(Forecast, NoErrorsInAHundredPartsStillAllowThreePercent) {
  DataSet data_set = Clusters(kEvenShares, 2, 40, {300});
  EXPECT_GT(Under(Measure(TableOf(data_set, 100), {}, {}).value(), {}).best_error().upper(), 0.029);
  for (int row = 0; row < 300; ++row) {
    data_set.samples[row].set_label(data_set.samples[row / 3 * 3].label());
    data_set.samples[row].set_numbers(0, data_set.samples[row / 3 * 3].numbers(0) + row % 3);
    data_set.samples[row].set_part(absl::StrCat(row / 3));
  }
  const v1::Measurement shots = MeasureAll(data_set);
  EXPECT_EQ(shots.part_count(), 100);
  EXPECT_GT(Under(shots, {}).best_error().upper(), 0.029);
}

TEST(Forecast, PlanningTheSamplesNeededGivesWhatTheyPromise) {
  const v1::Measurement measurement = Board();
  v1::Settings settings = Aiming(Under(measurement, {}).best_error().upper() + 0.001);
  const v1::SamplesNeeded needed = Under(measurement, settings).samples_needed();
  ASSERT_TRUE(needed.has_at_most());
  EXPECT_LE(needed.at_least(), needed.likely());
  EXPECT_LT(needed.likely(), needed.at_most());
  settings.set_planned_samples(300 + needed.at_most());
  EXPECT_EQ(Under(measurement, settings).verdict(), v1::VERDICT_ON_TRACK);
  settings.set_planned_samples(300 + needed.likely());
  EXPECT_LE(Under(measurement, settings).best_error().predicted(), settings.target_error());
}

TEST(Forecast, NoPlanReachesATargetBelowTheNoise) {
  const auto measurement = MeasureAll(Clusters(kEvenShares, 3, 0, {400}));
  const v1::SamplesNeeded needed = Under(measurement, Aiming(0.02)).samples_needed();
  EXPECT_FALSE(needed.has_at_least());
  EXPECT_FALSE(needed.has_likely());
  EXPECT_EQ(needed.horizon(), 20000);
}

TEST(Forecast, APlanBeyondTheHorizonIsSaidToBeAndGetsWiderBounds) {
  const auto measurement = MeasureAll(Clusters(kEvenShares, 3, 1.5, {300}));
  v1::Settings settings;
  settings.set_planned_samples(20000);
  const v1::Checkpoint within = Under(measurement, settings);
  settings.set_planned_samples(200000);
  const v1::Checkpoint beyond = Under(measurement, settings);
  EXPECT_FALSE(within.beyond_horizon());
  EXPECT_THAT(within.notes(), testing::IsEmpty());
  EXPECT_TRUE(beyond.beyond_horizon());
  EXPECT_THAT(beyond.notes(), testing::ElementsAre(HasSubstr("beyond")));
  EXPECT_GT(Width(beyond.best_error()), 1.3 * Width(within.best_error()));
}

TEST(Forecast, AnUnfamiliarStationIsToldSoAndGetsWiderBounds) {
  DataSet data_set = Clusters(kEvenShares, 3, 2, {300});
  for (int row = 0; row < 300; ++row) {
    v1::Sample& sample = data_set.samples[row];
    sample.set_label(absl::StrCat(sample.label(), "/", row % 30));
  }
  const auto measurement = MeasureAll(data_set);
  const v1::Checkpoint told = Under(measurement, {});
  EXPECT_TRUE(told.unfamiliar());
  EXPECT_THAT(told.notes(), testing::ElementsAre(HasSubstr("unlike")));
  v1::Calibration trusting = ShippedCalibration();
  for (v1::Regression& regression : *trusting.mutable_regressions()) {
    if (regression.quantity().starts_with("familiar")) regression.clear_terms();
  }
  EXPECT_GT(Width(told.best_error()),
            Width(MakeCheckpoint(measurement, {}, trusting)->best_error()));
}

TEST(Forecast, RefusesACalibrationThatItCannotApply) {
  const auto measurement = MeasureAll(Checkerboard(2, {100}));
  v1::Calibration calibration = ShippedCalibration();
  calibration.set_protocol("hold-out");
  EXPECT_THAT(MakeCheckpoint(measurement, {}, calibration).status().ToString(),
              HasSubstr("hold-out"));
  calibration = ShippedCalibration();
  calibration.set_formula("older");
  EXPECT_THAT(MakeCheckpoint(measurement, {}, calibration).status().ToString(),
              HasSubstr("needs a refit"));
  calibration = ShippedCalibration();
  calibration.mutable_regressions(0)->mutable_terms(0)->set_name("error*luck");
  EXPECT_THAT(MakeCheckpoint(measurement, {}, calibration).status().ToString(), HasSubstr("luck"));
  calibration.clear_regressions();
  EXPECT_THAT(MakeCheckpoint(measurement, {}, calibration).status().ToString(),
              HasSubstr("incomplete"));
}

TEST(CompareLearners, NamesTheBetterOneInEitherOrder) {
  v1::Settings settings;
  settings.set_rbf_svm(true);
  const auto measurement = MeasureAll(Checkerboard(2, {200}), settings);
  for (const auto& [first, second] : {std::pair("svm", "rbf_svm"), std::pair("rbf_svm", "svm")}) {
    const auto comparison =
        CompareLearners(measurement, settings, ShippedCalibration(), first, second).value();
    EXPECT_EQ(comparison.better_learner(), "rbf_svm");
    EXPECT_EQ(comparison.adapted_curves_choice(), "rbf_svm");
    EXPECT_EQ(comparison.learners(0).learner(), first);
    EXPECT_EQ(comparison.nearest_data_sets_size(), 3);
    EXPECT_THAT(comparison.message(), testing::StartsWith("rbf_svm should end up better than svm"));
  }
}

TEST(CompareLearners, SaysWhyALearnerCannotBeCompared) {
  const auto measurement = MeasureAll(Checkerboard(2, {100}));
  const auto refusal = [&](const std::string& other) {
    return CompareLearners(measurement, {}, ShippedCalibration(), "svm", other).status().ToString();
  };
  EXPECT_THAT(refusal("oracle"), HasSubstr("random_forest"));
  EXPECT_THAT(refusal("rbf_svm"), HasSubstr("setting"));
  EXPECT_THAT(refusal("svm"), HasSubstr("different"));
}

}  // namespace
}  // namespace forewarn
