#include "server/verdict/verdict.h"

#include <gtest/gtest.h>

#include "tests/support/fixtures.h"

namespace forewarn {
namespace {

// 500 parts, 200 of them outside the commonest label. The plan reaches 10% (8-12), and the samples
// at hand 15% (13-17).
class Verdicts : public testing::Test {
 protected:
  Verdicts() {
    measurement.set_sample_count(500);
    measurement.set_part_count(500);
    measurement.add_classes()->set_part_count(300);
    measurement.add_classes()->set_part_count(200);
    checkpoint.set_guess_error(0.4);
    Center(*checkpoint.mutable_best_error(), 0.10);
    Center(*checkpoint.mutable_current_error(), 0.15);
  }

  static void Center(v1::Bounded& bounds, double rate) {
    bounds.set_predicted(rate);
    bounds.set_lower(rate - 0.02);
    bounds.set_upper(rate + 0.02);
  }

  v1::Verdict Under(const v1::Settings& settings) {
    checkpoint.set_verdict(Judge(measurement, settings, checkpoint));
    return checkpoint.verdict();
  }

  v1::Measurement measurement;
  v1::Checkpoint checkpoint;
};

TEST_F(Verdicts, FollowTheBounds) {
  EXPECT_EQ(Under(Aiming(0.079)), v1::VERDICT_STOP);
  EXPECT_EQ(Under(Aiming(0.081)), v1::VERDICT_KEEP_LABELLING);
  EXPECT_EQ(Under(Aiming(0.119)), v1::VERDICT_KEEP_LABELLING);
  EXPECT_EQ(Under(Aiming(0.121)), v1::VERDICT_ON_TRACK);
  EXPECT_EQ(Under(Aiming(0.171)), v1::VERDICT_TARGET_MET);
}

TEST_F(Verdicts, WaitForTwentyPartsOutsideTheCommonestLabel) {
  measurement.mutable_classes(1)->set_sample_count(200);
  measurement.mutable_classes(1)->set_part_count(19);
  EXPECT_EQ(Under(Aiming(0.01)), v1::VERDICT_TOO_EARLY);
  EXPECT_EQ(MissingParts(measurement), 1);
  measurement.add_classes()->set_part_count(1);
  EXPECT_EQ(Under(Aiming(0.01)), v1::VERDICT_STOP);
}

TEST_F(Verdicts, WithoutATargetOnlyTheGuessCanStopAndNothingIsMet) {
  EXPECT_EQ(Under({}), v1::VERDICT_KEEP_LABELLING);
  checkpoint.set_guess_error(0.11);
  EXPECT_EQ(Under({}), v1::VERDICT_KEEP_LABELLING);
  checkpoint.set_guess_error(0.09);
  EXPECT_EQ(Under({}), v1::VERDICT_STOP);
}

TEST_F(Verdicts, DoubtSpoilsOnlyGoodOnes) {
  checkpoint.mutable_diagnosis()->set_doubt(v1::DOUBT_NO_BETTER_THAN_GUESS);
  EXPECT_EQ(Under(Aiming(0.05)), v1::VERDICT_STOP);
  EXPECT_EQ(Under(Aiming(0.10)), v1::VERDICT_KEEP_LABELLING);
  EXPECT_EQ(Under(Aiming(0.13)), v1::VERDICT_NEEDS_REVIEW);
  EXPECT_EQ(Under(Aiming(0.20)), v1::VERDICT_NEEDS_REVIEW);
}

TEST_F(Verdicts, AChangedLineNeedsReviewEvenWhileUndecided) {
  for (const v1::Doubt doubt : {v1::DOUBT_DRIFT, v1::DOUBT_LABEL_BLOCKS}) {
    checkpoint.mutable_diagnosis()->set_doubt(doubt);
    EXPECT_EQ(Under(Aiming(0.05)), v1::VERDICT_STOP);
    EXPECT_EQ(Under(Aiming(0.10)), v1::VERDICT_NEEDS_REVIEW);
    EXPECT_EQ(Under({}), v1::VERDICT_KEEP_LABELLING);
  }
}

TEST_F(Verdicts, AUsedUpPlanNeedsReview) {
  v1::Settings settings = Aiming(0.10);
  for (const int planned : {400, 500}) {
    settings.set_planned_samples(planned);
    EXPECT_EQ(Under(settings), v1::VERDICT_NEEDS_REVIEW);
  }
}

TEST_F(Verdicts, LimitsMustHoldToo) {
  const auto with = [&](v1::LimitStatus status, v1::Settings settings) {
    checkpoint.mutable_diagnosis()->set_limit_status(status);
    settings.set_max_escape(0.1);
    return Under(settings);
  };
  EXPECT_EQ(with(v1::LIMIT_STATUS_OUT_OF_REACH, Aiming(0.2)), v1::VERDICT_STOP);
  EXPECT_EQ(with(v1::LIMIT_STATUS_UNDECIDED, Aiming(0.2)), v1::VERDICT_KEEP_LABELLING);
  EXPECT_EQ(with(v1::LIMIT_STATUS_ON_TRACK, Aiming(0.2)), v1::VERDICT_ON_TRACK);
  EXPECT_EQ(with(v1::LIMIT_STATUS_MET, Aiming(0.05)), v1::VERDICT_STOP);
  checkpoint.set_guess_error(0.02);
  EXPECT_EQ(with(v1::LIMIT_STATUS_MET, {}), v1::VERDICT_TARGET_MET);
}

}  // namespace
}  // namespace forewarn
