#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "common/random.h"
#include "server/measure/extension.h"
#include "server/measure/measure.h"
#include "server/table/groups.h"
#include "server/verdict/checkpoint.h"
#include "tests/support/campaign.h"
#include "tests/support/known_floors.h"
#include "tests/support/lines.h"

namespace forewarn {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Property;

constexpr char kGoodPart[] = "class0";

// Adds samples of a line like `data`'s, with other IDs.
void AddFrom(const DataSet& other, v1::Origin origin, DataSet& data) {
  for (v1::Sample sample : other.samples) {
    sample.set_id("added " + std::to_string(data.samples.size()));
    sample.set_origin(origin);
    data.samples.push_back(sample);
  }
}

DataSet OnlyDefects(double gap, int count) {
  return Clusters({0, 1}, 3, gap, {.sample_count = count, .seed = 9});
}

v1::Checkpoint LastOf(const DataSet& data, const v1::Settings& settings) {
  return MakeCheckpoint(Measure(TableOf(data), settings, Effort()).value(), settings,
                        ShippedCalibration())
      .value();
}

auto HasReason(v1::Reason code) { return Contains(Property(&v1::CodedReason::code, code)); }

TEST(PickedTest, DefectsAddedAtTheEndChangeNoRateAndRaiseNoAlarm) {
  const DataSet line = Clusters({0.94, 0.06}, 3, 3, {.sample_count = 800, .seed = 1});
  const v1::Settings settings = Limits(kGoodPart, 0.15, 0.2);
  const v1::Checkpoint before = LastOf(line, settings);
  const int defects = before.diagnosis().operating_point().escape().part_count();
  for (const v1::Origin origin : {v1::ORIGIN_PICKED, v1::ORIGIN_FAIR_DEFECT}) {
    DataSet data = line;
    AddFrom(OnlyDefects(3, 200), origin, data);
    const v1::Checkpoint after = LastOf(data, settings);
    const v1::OperatingPoint& point = after.diagnosis().operating_point();
    EXPECT_EQ(after.sample_count(), 1000);
    EXPECT_THAT(after.reasons(), HasReason(v1::REASON_PICKED));
    EXPECT_EQ(after.guess_error(), before.guess_error());
    EXPECT_EQ(point.error().part_count(), 800);
    EXPECT_FALSE(after.diagnosis().drift().significant());
    EXPECT_FALSE(after.diagnosis().forward().unsteady());
    EXPECT_EQ(point.escape().part_count(), defects + (origin == v1::ORIGIN_PICKED ? 0 : 200));
    EXPECT_EQ(after.verdict() == v1::VERDICT_TARGET_MET, origin == v1::ORIGIN_FAIR_DEFECT)
        << after.message();
  }
}

TEST(PickedTest, EasyPicksDoNotFlatterTheError) {
  // The best possible error is 31%.
  DataSet data = Clusters({0.5, 0.5}, 3, 1, {.sample_count = 300, .seed = 1});
  DataSet easy = Clusters({0.5, 0.5}, 3, 1, {.sample_count = 5000, .seed = 2});
  const auto lead = [](const v1::Sample& sample) {
    const double sum = sample.numbers(0) + sample.numbers(1) + sample.numbers(2);
    return sample.label() == kGoodPart ? sum : std::sqrt(3.0) - sum;
  };
  std::ranges::sort(easy.samples, {}, lead);
  easy.samples.resize(700);
  AddFrom(easy, v1::ORIGIN_PICKED, data);
  EXPECT_GT(LastOf(data, ErrorTarget(0.25)).current_error().upper(), 0.31);
}

TEST(PickedTest, PicksTrain) {
  DataSet data = Checkerboard(6, {.sample_count = 200, .seed = 1});
  const double alone = LastOf(data, {}).current_error().predicted();
  AddFrom(Checkerboard(6, {.sample_count = 1300, .seed = 2}), v1::ORIGIN_PICKED, data);
  const v1::Checkpoint checkpoint = LastOf(data, {});
  EXPECT_LT(checkpoint.current_error().predicted(), alone / 2);
  EXPECT_EQ(checkpoint.learners(0).curve().rbegin()->training_size(), 1350);
}

TEST(PickedTest, APickedShotOfATestedPartDoesNotTrainForIt) {
  DataSet data = Clusters({0.5, 0.5}, 3, 0, {.sample_count = 300, .seed = 1});
  for (v1::Sample& sample : data.samples) sample.set_part(sample.id());
  AddFrom(DataSet(data), v1::ORIGIN_PICKED, data);
  EXPECT_GT(LastOf(data, {}).current_error().predicted(), 0.35);
}

TEST(PickedTest, NothingButPicksGivesNoVerdict) {
  DataSet data = Clusters({0.5, 0.5}, 3, 9, {.sample_count = 200, .seed = 1});
  for (v1::Sample& sample : data.samples) sample.set_origin(v1::ORIGIN_FAIR_DEFECT);
  for (const v1::Settings& settings : {ErrorTarget(0.2), Limits(kGoodPart, 0.2, 0.2)}) {
    const v1::Checkpoint checkpoint = LastOf(data, settings);
    EXPECT_EQ(checkpoint.verdict(), v1::VERDICT_TOO_EARLY);
    EXPECT_THAT(checkpoint.message(), HasSubstr("leaves 0 of 200 to test on"));
    EXPECT_TRUE(std::isfinite(checkpoint.best_error().upper()));
  }
}

TEST(PickedTest, FairDefectsServeALineThatHasShownNone) {
  DataSet data = Clusters({1, 0}, 3, 6, {.sample_count = 300, .seed = 1});
  AddFrom(OnlyDefects(6, 100), v1::ORIGIN_FAIR_DEFECT, data);
  EXPECT_EQ(LastOf(data, Limits(kGoodPart, 0.1, 0.1)).verdict(), v1::VERDICT_TARGET_MET);
  // They say nothing of how often the line errs.
  v1::Settings settings = ErrorTarget(0.1);
  settings.set_good_label(kGoodPart);
  EXPECT_EQ(LastOf(data, settings).verdict(), v1::VERDICT_TOO_EARLY);
}

TEST(PickedTest, ManyPickedDefectsDoNotMakeTheLearnersRejectGoodParts) {
  // The best possible error is 4.5%, and 16% at a threshold for equal shares.
  DataSet data = Clusters({0.94, 0.06}, 3, 2, {.sample_count = 700, .seed = 1});
  AddFrom(OnlyDefects(2, 500), v1::ORIGIN_PICKED, data);
  const v1::Checkpoint checkpoint = LastOf(data, ErrorTarget(0.07));
  EXPECT_NE(checkpoint.verdict(), v1::VERDICT_STOP);
  EXPECT_LT(checkpoint.current_error().predicted(), 0.07);
}

TEST(PickedTest, FairDefectsAreCheckedForLeaksAndPicksForCopies) {
  const DataSet line = Clusters({0.99, 0.01}, 3, 0, {.sample_count = 400, .seed = 1});
  DataSet leaking = line;
  AddFrom(OnlyDefects(0, 100), v1::ORIGIN_FAIR_DEFECT, leaking);
  for (v1::Sample& sample : leaking.samples) sample.set_numbers(0, sample.label() == kGoodPart);
  EXPECT_THAT(LastOf(leaking, Limits(kGoodPart, 0.1, 0.1)).reasons(), HasReason(v1::REASON_LEAK));

  DataSet copied = Clusters({0.92, 0.08}, 3, 0, {.sample_count = 400, .seed = 1});
  DataSet defects = copied;
  std::erase_if(defects.samples,
                [](const v1::Sample& sample) { return sample.label() == kGoodPart; });
  DataSet shots = RepeatShots(defects, Shots::kConsecutive, 10, 1);
  Random(1).Shuffle(shots.samples);
  AddFrom(shots, v1::ORIGIN_PICKED, copied);
  EXPECT_THAT(LastOf(copied, ErrorTarget(0.06)).reasons(), HasReason(v1::REASON_JITTERED_COPIES));
}

TEST(PickedTest, PicksHaveNoSayInWhetherLotsShareALabel) {
  DataSet by_lot = LotsOfOneLabel(25, 0, {.sample_count = 1000, .seed = 1});
  for (size_t i = 0; i < by_lot.samples.size(); ++i)
    by_lot.samples[i].set_lot(std::to_string(i / 25));
  DataSet bench = LotsOfOneLabel(1, 0, {.sample_count = 400, .seed = 2});
  for (v1::Sample& sample : bench.samples) sample.set_lot("bench");
  AddFrom(bench, v1::ORIGIN_PICKED, by_lot);
  EXPECT_TRUE(IsLabelledByLot(TableOf(by_lot)));
}

TEST(PickedTest, NewPicksAreMeasuredInFull) {
  DataSet data = Clusters({0.5, 0.5}, 3, 3, {.sample_count = 600, .seed = 1});
  const v1::Measurement base = Measure(TableOf(data), {}, Effort()).value();
  const DataSet more = Clusters({0.5, 0.5}, 3, 3, {.sample_count = 100, .seed = 2});
  for (const v1::Origin origin : {v1::ORIGIN_UNSPECIFIED, v1::ORIGIN_PICKED}) {
    DataSet grown = data;
    AddFrom(more, origin, grown);
    EXPECT_EQ(Extend(base, TableOf(grown), {}, Effort()).value().has_value(),
              origin == v1::ORIGIN_UNSPECIFIED);
  }
}

TEST(BudgetTest, TheTotalHoldsAsTheLabelsCome) {
  // With no mistakes, 5% escapes take 59 defects.
  const DataSet data = Clusters({0.94, 0.06}, 3, 20, {.sample_count = 1400, .seed = 1});
  int proven_at = 0;
  for (int defects = 0; defects < 59; ++proven_at) {
    defects += data.samples[proven_at].label() != kGoodPart;
  }
  int budgets = 0;
  for (const v1::Checkpoint& checkpoint :
       JudgeCampaign(MeasureCampaign(data, kGoodPart), Limits(kGoodPart, 0.05, 0.1))) {
    if (checkpoint.sample_count() >= proven_at) {
      EXPECT_EQ(checkpoint.verdict(), v1::VERDICT_TARGET_MET);
      EXPECT_EQ(checkpoint.samples_saved(), 5000 - checkpoint.sample_count());
    } else if (checkpoint.verdict() != v1::VERDICT_TOO_EARLY) {
      const v1::Budget& budget = checkpoint.diagnosis().budget();
      EXPECT_NEAR(budget.likely_samples(), proven_at, 0.5 * proven_at);
      EXPECT_LE(budget.least_samples(), budget.likely_samples());
      EXPECT_GE(budget.most_samples(), proven_at);
      EXPECT_EQ(checkpoint.samples_left(), budget.likely_samples() - checkpoint.sample_count());
      EXPECT_EQ(budget.fair_defects(),
                59 - checkpoint.diagnosis().operating_point().escape().part_count());
      ++budgets;
    }
  }
  EXPECT_GE(budgets, 3);
}

TEST(BudgetTest, ARelaxedLimitIsOneThatThePlanProves) {
  // The best possible rates are 16% each.
  const v1::Campaign campaign =
      MeasureCampaign(Clusters({0.6, 0.4}, 3, 2, {.sample_count = 1000, .seed = 1}), kGoodPart);
  const v1::Checkpoint tight = JudgeCampaign(campaign, Limits(kGoodPart, 0.1, 0.1)).back();
  ASSERT_THAT(tight.reasons(), HasReason(v1::REASON_RELAX_A_LIMIT));
  const v1::Budget& budget = tight.diagnosis().budget();
  EXPECT_FALSE(budget.has_likely_samples());
  // 10% of either mistake costs 24% of the other at best.
  EXPECT_NEAR(budget.provable_escape(), 0.29, 0.07);
  EXPECT_NEAR(budget.provable_overkill(), 0.29, 0.07);
  const v1::Checkpoint relaxed =
      JudgeCampaign(campaign, Limits(kGoodPart, 0.1, budget.provable_overkill())).back();
  EXPECT_THAT(relaxed.diagnosis().budget().likely_samples(),
              testing::AllOf(testing::Gt(1000), testing::Le(6000)));

  const auto& trade_off = tight.diagnosis().trade_off();
  ASSERT_GT(trade_off.size(), 10);
  EXPECT_TRUE(std::ranges::is_sorted(trade_off, std::greater(), &v1::TradeOffPoint::escape));
  EXPECT_TRUE(std::ranges::is_sorted(trade_off, std::less(), &v1::TradeOffPoint::overkill));
}

}  // namespace
}  // namespace forewarn
