// Verdicts on lines whose samples come in production order.

#include <gmock/gmock.h>

#include <cmath>

#include "common/random.h"
#include "server/verdict/checkpoint.h"
#include "tests/support/campaign.h"
#include "tests/support/fixtures.h"
#include "tests/support/lines.h"

namespace forewarn {
namespace {

v1::Checkpoint CheckpointOfAll(const DataSet& data, const v1::Settings& settings) {
  return MakeCheckpoint(MeasureAll(data, settings), settings, ShippedCalibration()).value();
}

const v1::CodedReason* ReasonOf(const v1::Checkpoint& checkpoint, v1::Reason code) {
  const auto reason = std::ranges::find(checkpoint.reasons(), code, &v1::CodedReason::code);
  return reason == checkpoint.reasons().end() ? nullptr : &*reason;
}

// Cross-validation errs on a few percent of these, and any classifier on half of the next lot.
TEST(OrderTest, LotsThatShareARandomLabelAreNeverPromisedAndEndStopped) {
  for (uint64_t seed = 0; seed < 3; ++seed) {
    const DataSet data = LotsOfOneLabel(6, 0, {.sample_count = 1000, .seed = seed});
    const v1::Campaign campaign = MeasureCampaign(data, "class0");
    for (const v1::Settings& settings : {ErrorTarget(0.45), Limits("class0", 0.4, 0.4)}) {
      for (const v1::Checkpoint& checkpoint : JudgeCampaign(campaign, settings)) {
        EXPECT_FALSE(IsGood(checkpoint)) << checkpoint.message();
      }
    }
    const v1::Checkpoint last = JudgeCampaign(campaign, ErrorTarget(0.05)).back();
    EXPECT_EQ(last.verdict(), v1::VERDICT_STOP) << seed;
    EXPECT_NEAR(last.diagnosis().forward().forward_error(), 0.5, 0.15) << seed;
    EXPECT_NE(ReasonOf(last, v1::REASON_UNSTEADY), nullptr) << seed;
  }
}

TEST(OrderTest, WhatDoesNotLastIsNamedAsTheCause) {
  const v1::Checkpoint checkpoint =
      CheckpointOfAll(LotsOfOneLabel(8, 0, {.sample_count = 1000, .seed = 2}), ErrorTarget(0.1));
  const v1::CodedReason* reason = ReasonOf(checkpoint, v1::REASON_FAILS_ON_LATER_SAMPLES);
  ASSERT_NE(reason, nullptr) << checkpoint.message();
  EXPECT_GT(reason->rate(), reason->other_rate() + 0.1);
}

// The classes overlap by 2.3%.
TEST(OrderTest, AWanderingFeatureThatDoesNoHarmStillMeetsTheTarget) {
  for (uint64_t seed = 0; seed < 3; ++seed) {
    const v1::Checkpoint checkpoint =
        CheckpointOfAll(Wandering(0, 4, {.sample_count = 1000, .seed = seed}), ErrorTarget(0.1));
    EXPECT_EQ(checkpoint.verdict(), v1::VERDICT_TARGET_MET) << checkpoint.message();
  }
}

TEST(OrderTest, ALineWhoseErrorSwingsAcrossTheTargetIsToldSo) {
  DataSet data = Clusters(kEvenShares, 2, 8, {.sample_count = 1600});
  DataSet noisy = data;
  FlipLabels(noisy, 0.3, 1);
  for (int row = 0; row < 1600; ++row) {
    if (row / 200 % 2 == 0) data.samples[row] = noisy.samples[row];
  }
  const v1::Checkpoint checkpoint = CheckpointOfAll(data, ErrorTarget(0.2));
  EXPECT_FALSE(IsGood(checkpoint));
  EXPECT_NE(ReasonOf(checkpoint, v1::REASON_CANNOT_FORECAST), nullptr) << checkpoint.message();
}

TEST(OrderTest, DefectsThatNoForwardTestSawGiveNoEscapeRate) {
  DataSet data = Clusters(kEvenShares, 2, 8, {.sample_count = 1600});
  std::erase_if(data.samples, [](const v1::Sample& sample) {
    return std::stoi(sample.id()) >= 150 && sample.label() != "class0";
  });
  v1::Settings settings = ErrorTarget(0.2);
  settings.set_good_label("class0");
  const v1::Checkpoint checkpoint = CheckpointOfAll(data, settings);
  EXPECT_FALSE(checkpoint.diagnosis().has_operating_point());
  EXPECT_NE(ReasonOf(checkpoint, v1::REASON_LABEL_BLOCKS), nullptr) << checkpoint.message();
}

TEST(OrderTest, MostlyEmptyColumnsDoNotMakeAShuffledLineUnsteady) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    DataSet data = Clusters(kEvenShares, 2, 3, {.sample_count = 300, .seed = seed});
    Random random(seed + 100);
    for (v1::Sample& sample : data.samples) {
      for (double& number : *sample.mutable_numbers()) number = random.Below(8) == 0 ? number : NAN;
    }
    EXPECT_FALSE(MeasureAll(data).unsteady()) << seed;
  }
}

struct Change {
  int sample_count;
  int onset;
  double flipped;
};

class OnsetTest : public testing::TestWithParam<Change> {};

TEST_P(OnsetTest, IsNamedHoweverLongAgoItWas) {
  const auto [sample_count, onset, flipped] = GetParam();
  DataSet data = Clusters(kEvenShares, 2, 6, {.sample_count = sample_count});
  FlipLabels(data, flipped, 1, onset);
  const v1::Checkpoint checkpoint = CheckpointOfAll(data, ErrorTarget(0.02));
  EXPECT_FALSE(IsGood(checkpoint));
  const v1::CodedReason* reason = ReasonOf(checkpoint, v1::REASON_DRIFT);
  if (reason == nullptr) reason = ReasonOf(checkpoint, v1::REASON_EARLIER_SAMPLES_DIFFER);
  ASSERT_NE(reason, nullptr) << checkpoint.message();
  EXPECT_NEAR(std::stoi(reason->sample_id()), onset, 25);
}

INSTANTIATE_TEST_SUITE_P(Order, OnsetTest,
                         testing::Values(Change{2800, 2000, 0.3}, Change{8000, 2000, 0.3},
                                         Change{8000, 2000, 1}, Change{2000, 1000, 1},
                                         Change{2000, 200, 1}, Change{4000, 3900, 1}));

TEST(OrderTest, ARiseThatStaysWellWithinTheTargetIsShownButNotDoubted) {
  DataSet data = Clusters(kEvenShares, 2, 10, {.sample_count = 2000});
  FlipLabels(data, 0.06, 1, 1200);
  const v1::Checkpoint checkpoint = CheckpointOfAll(data, ErrorTarget(0.3));
  EXPECT_TRUE(checkpoint.diagnosis().drift().significant());
  EXPECT_EQ(checkpoint.verdict(), v1::VERDICT_TARGET_MET);
  EXPECT_EQ(CheckpointOfAll(data, Limits("class0", 0.3, 0.3)).verdict(), v1::VERDICT_NEEDS_REVIEW);
}

}  // namespace
}  // namespace forewarn
