#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "common/random.h"
#include "proto/settings.h"
#include "server/measure/measure.h"
#include "server/table/label_order.h"
#include "server/verdict/checkpoint.h"
#include "server/verdict/reasons.h"
#include "tests/support/campaign.h"
#include "tests/support/known_floors.h"
#include "tests/support/lines.h"

namespace forewarn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr char kGood[] = "class0";

DataSet Line(const std::vector<double>& shares, double gap, int sample_count, uint64_t seed = 1) {
  return Clusters(shares, 3, gap, {.sample_count = sample_count, .seed = seed});
}

v1::Checkpoint LastCheckpoint(const DataSet& data, const v1::Settings& settings) {
  return JudgeCampaign(MeasureCampaign(data, settings.good_label()), settings).back();
}

TEST(AdviceTest, AMetTargetRecommendsTheLearnerThatIsBestNowAndNamesOneThatWillOvertakeIt) {
  int overtaken = 0;
  for (uint64_t seed = 0; seed < 8; ++seed) {
    const v1::Checkpoint checkpoint =
        LastCheckpoint(Line({0.5, 0.5}, 4, 200, seed), ErrorTarget(0.3));
    ASSERT_EQ(checkpoint.verdict(), v1::VERDICT_TARGET_MET);
    const v1::Recommendation& recommendation = checkpoint.recommendation();
    EXPECT_EQ(recommendation.current_error().predicted(), checkpoint.current_error().predicted());
    EXPECT_THAT(checkpoint.message(), HasSubstr("train " + recommendation.learner() + " on them"));
    const bool differs =
        recommendation.final_error().predicted() - checkpoint.best_error().predicted() >= 0.001;
    overtaken += differs;
    EXPECT_EQ(testing::Value(checkpoint.message(),
                             HasSubstr(checkpoint.best_learner() + " should overtake it")),
              differs);
  }
  EXPECT_GT(overtaken, 0);
}

TEST(LimitsTest, OnePercentEscapesIsProvenByThe299thDefect) {
  DataSet data = Line({0.5, 0.5}, 20, 900);
  int defects = 0;
  std::erase_if(data.samples, [&](const v1::Sample& sample) {
    return sample.label() != kGood && ++defects > 299;
  });
  data.samples.resize(700);
  Random(1).Shuffle(data.samples);
  const auto checkpoints = JudgeCampaign(MeasureCampaign(data, kGood), Limits(kGood, 0.01, 0.05));
  for (const v1::Checkpoint& checkpoint : checkpoints) {
    const v1::OperatingPoint& point = checkpoint.diagnosis().operating_point();
    EXPECT_EQ(point.escape().count(), 0);
    EXPECT_EQ(point.defective_parts_needed(), 299 - point.escape().part_count());
    EXPECT_EQ(checkpoint.verdict() == v1::VERDICT_TARGET_MET, point.escape().part_count() == 299);
  }
  EXPECT_THAT(checkpoints[2].message(), HasSubstr("proving the limits takes about"));
  EXPECT_EQ(checkpoints.back().verdict(), v1::VERDICT_TARGET_MET);
}

TEST(LimitsTest, ARejectedPartGetsTheLikeliestDefect) {
  // The rare third class lies far off, so a part of the second that is rejected is named rightly.
  DataSet data = Line({0.8, 0.19, 0.01}, 1.5, 1000);
  for (v1::Sample& sample : data.samples)
    sample.set_numbers(0, sample.numbers(0) + 50 * (sample.label() == "class2"));
  const v1::OperatingPoint point =
      LastCheckpoint(data, Limits(kGood, 0.1, 0.5)).diagnosis().operating_point();
  EXPECT_NEAR(point.error().count(), point.escape().count() + point.overkill().count(), 12);
}

TEST(LimitsTest, TheThresholdTradesEscapesForOverkillButMustMeetBoth) {
  // The best possible rates are 16% each, or 4% of one at 40% of the other.
  const v1::Campaign campaign = MeasureCampaign(Line({0.6, 0.4}, 2, 1000), kGood);
  const auto judge = [&](double max_escape, double max_overkill) {
    return JudgeCampaign(campaign, Limits(kGood, max_escape, max_overkill)).back();
  };
  const v1::Checkpoint strict = judge(0.1, 0.5);
  const v1::Checkpoint lenient = judge(0.5, 0.1);
  EXPECT_EQ(strict.verdict(), v1::VERDICT_TARGET_MET);
  EXPECT_EQ(lenient.verdict(), v1::VERDICT_TARGET_MET);
  EXPECT_GT(strict.diagnosis().operating_point().threshold(),
            lenient.diagnosis().operating_point().threshold());
  EXPECT_FALSE(IsGood(judge(0.1, 0.1)));
  EXPECT_EQ(judge(0.01, 0.01).verdict(), v1::VERDICT_STOP);

  v1::Settings with_error = Limits(kGood, 0.1, 0.5);
  with_error.set_target_error(0.12);
  EXPECT_FALSE(IsGood(JudgeCampaign(campaign, with_error).back()));
}

TEST(LimitsTest, ChoosingAThresholdDoesNotFlatterUselessFeatures) {
  constexpr int kDraws = 12;
  double sum = 0;
  for (int seed = 0; seed < kDraws; ++seed) {
    const v1::OperatingPoint point =
        LastCheckpoint(Line({0.8, 0.2}, 0, 200, seed), Limits(kGood, 0.3, 0.3))
            .diagnosis()
            .operating_point();
    sum += point.escape().rate() + point.overkill().rate();
  }
  EXPECT_NEAR(sum / kDraws, 1, 0.05);
}

TEST(LimitsTest, CountsAreOfPartsNotShots) {
  const DataSet parts = Line({0.7, 0.2, 0.1}, 3, 100);
  const int good = std::ranges::count(parts.samples, kGood, &v1::Sample::label);
  v1::Settings no_limits;
  no_limits.set_good_label(kGood);
  for (const v1::Settings& settings : {no_limits, Limits(kGood, 0.2, 0.2)}) {
    const v1::Diagnosis diagnosis =
        LastCheckpoint(RepeatShots(parts, Shots::kWithPartIds, 3, 1), settings).diagnosis();
    EXPECT_EQ(diagnosis.operating_point().overkill().part_count(), good);
    EXPECT_EQ(diagnosis.operating_point().escape().part_count(), 100 - good);
    EXPECT_GT(diagnosis.operating_point().overkill().upper(), 2.9 / good);
    EXPECT_EQ(diagnosis.recalls_size(), 3);
  }
}

TEST(LimitsTest, AMisspeltGoodLabelIsNamed) {
  const v1::Checkpoint checkpoint =
      LastCheckpoint(Line({0.5, 0.5}, 20, 200), Limits("okay", 0.2, 0.2));
  EXPECT_FALSE(IsGood(checkpoint));
  EXPECT_THAT(checkpoint.message(), HasSubstr("No sample is labelled okay"));
}

TEST(DriftTest, NamesTheLotTheFeatureAndTheOnset) {
  DataSet data = Clusters({0.5, 0.5}, 1, 8, {.sample_count = 800, .idle_features = 2});
  for (int i = 0; i < 800; ++i) {
    v1::Sample& sample = data.samples[i];
    sample.set_lot(i < 700 ? "old" : "new\nlot");
    if (i >= 700) sample.set_numbers(0, sample.numbers(0) + 8);
  }
  const v1::Checkpoint checkpoint = LastCheckpoint(data, ErrorTarget(0.25));
  EXPECT_EQ(checkpoint.verdict(), v1::VERDICT_NEEDS_REVIEW);
  EXPECT_THAT(checkpoint.diagnosis().drift().moved_features(), ElementsAre("x0"));
  EXPECT_NEAR(std::stoi(checkpoint.diagnosis().drift().first_sample_id()), 700, 8);
  EXPECT_THAT(checkpoint.message(), HasSubstr("mostly in lot new lot; x0 moved"));
}

TEST(DriftTest, AChangedStandardMovesNoFeature) {
  DataSet data = Line({0.5, 0.5}, 8, 600);
  FlipLabels(data, 1, 1, 500);
  EXPECT_THAT(LastCheckpoint(data, ErrorTarget(0.4)).message(),
              HasSubstr("check the labelling standard"));
}

TEST(DriftTest, ASortedFileIsJudgedAsIfShuffledButAStreamIsNot) {
  DataSet data = Line({0.5, 0.5}, 20, 400);
  SortByLabel(data);
  EXPECT_THAT(LastCheckpoint(data, ErrorTarget(0.1)).message(),
              HasSubstr("labels arrive in blocks"));
  ASSERT_TRUE(IsSortedByLabel(data.samples));
  ShuffleParts(data.features, 0, data.samples);
  EXPECT_EQ(LastCheckpoint(data, ErrorTarget(0.1)).verdict(), v1::VERDICT_TARGET_MET);
}

v1::LabelReview Review(const DataSet& data) {
  return Measure(TableOf(data), v1::Settings(), Effort()).value().evidence().review();
}

TEST(ReviewTest, FlippedLabelsTopTheSuspects) {
  DataSet data = Line({0.4, 0.3, 0.3}, 6, 500);
  const std::set<std::string> flipped = FlipLabels(data, 0.05, 1);
  const v1::LabelReview review = Review(data);
  size_t found = 0;
  for (int i = 0; i < std::min<int>(flipped.size(), review.suspects_size()); ++i) {
    found += flipped.contains(review.suspects(i).sample_id());
    EXPECT_NE(review.suspects(i).label(), review.suspects(i).suggested_label());
  }
  EXPECT_GE(found, 0.9 * flipped.size());
  EXPECT_TRUE(std::ranges::is_sorted(review.suspects(), std::greater(), &v1::Suspect::wrong_share));
}

TEST(ReviewTest, KappaMatchesAWorkedTable) {
  // Of 50 parts both say a for 20 and b for 15, and they differ on 5 and 10: 70% agreement where
  // chance gives 50%.
  DataSet data = RepeatShots(Line({0.5, 0.5}, 0, 50), Shots::kWithPartIds, 2, 1);
  for (v1::Sample& sample : data.samples) {
    const int part = std::stoi(sample.part());
    const bool first = sample.id().ends_with("/0");
    sample.set_operator_(first ? "first" : "second");
    sample.set_label((first ? part < 25 : part < 20 || part >= 40) ? "a" : "b");
  }
  const v1::LabelReview review = Review(data);
  ASSERT_EQ(review.operators_size(), 2);
  EXPECT_NEAR(review.operators(0).between().kappa(), 0.4, 1e-9);
  EXPECT_EQ(review.between_operators().part_count(), 50);
  EXPECT_EQ(review.within_operators().part_count(), 0);
  EXPECT_EQ(review.disputed_part_count(), 15);
  EXPECT_EQ(review.disputed_parts(0).opinions_size(), 2);

  for (v1::Sample& sample : data.samples) sample.set_operator_("only");
  // With no first and second, chance gives 0.55² + 0.45².
  EXPECT_NEAR(Review(data).operators(0).within().kappa(), (0.7 - 0.505) / 0.495, 1e-9);
}

TEST(ReviewTest, WhoeverGetsTheHardClassesIsNotBlamed) {
  DataSet data = Line({0.25, 0.25, 0.5}, 1, 800);
  for (v1::Sample& sample : data.samples) {
    const bool easy = sample.label() == "class2";
    if (easy) sample.set_numbers(0, sample.numbers(0) + 50);
    sample.set_operator_(easy == (std::stoi(sample.id()) % 5 > 0) ? "lucky" : "unlucky");
  }
  const v1::OperatorSummary worst = Review(data).operators(0);
  EXPECT_EQ(worst.name(), "unlucky");
  EXPECT_FALSE(worst.stands_out());
}

// The advice for a given verdict and need of samples, whatever the calibration would say.
std::string AdviceFor(const DataSet& data, v1::Verdict verdict, int samples_needed = 0) {
  const v1::Settings settings = ErrorTarget(0.02);
  const v1::Campaign campaign = MeasureCampaign(data);
  v1::Checkpoint checkpoint = JudgeCampaign(campaign, settings).back();
  checkpoint.set_verdict(verdict);
  checkpoint.clear_samples_needed();
  if (samples_needed > 0) checkpoint.mutable_samples_needed()->set_likely(samples_needed);
  return VerdictMessage(verdict,
                        GiveReasons(*campaign.measurements().rbegin(), settings, checkpoint));
}

TEST(AdviceTest, TellsRandomLabelsFromHiddenDefects) {
  EXPECT_THAT(AdviceFor(Line({0.5, 0.5}, 0, 300), v1::VERDICT_STOP),
              HasSubstr("The labels look random"));
  EXPECT_THAT(AdviceFor(Line({0.9, 0.1}, 0, 300), v1::VERDICT_STOP),
              HasSubstr("The features do not reveal the defects"));
}

TEST(AdviceTest, BlamesAnOperatorWhoExplainsTheError) {
  DataSet data = Line({0.5, 0.5}, 10, 400);
  AssignOperators(data, 4);
  FlipLabels(data, 0.4, 1, 0, "op1");
  EXPECT_THAT(AdviceFor(data, v1::VERDICT_STOP),
              HasSubstr("Labelling is the main cause. Operator op1 disagrees"));
}

TEST(AdviceTest, NamesTheClassesThatOverlap) {
  DataSet data = Line({0.3, 0.3, 0.4}, 0, 300);
  for (v1::Sample& sample : data.samples) {
    if (sample.label() == kGood) sample.set_numbers(0, sample.numbers(0) + 50);
  }
  EXPECT_THAT(AdviceFor(data, v1::VERDICT_STOP),
              testing::ContainsRegex("do not separate class[12] from class[12]; more labels"));
}

TEST(AdviceTest, PointsFromAnEmptyTargetToTheLimits) {
  const auto checkpoints =
      JudgeCampaign(MeasureCampaign(Line({0.95, 0.05}, 0, 800)), ErrorTarget(0.15));
  EXPECT_THAT(checkpoints.front().message(), HasSubstr("Collect more defects"));
  EXPECT_EQ(checkpoints.back().verdict(), v1::VERDICT_NEEDS_REVIEW);
  EXPECT_THAT(checkpoints.back().message(), HasSubstr("does not clearly beat the guess"));
  EXPECT_THAT(checkpoints.back().message(), HasSubstr("Passing everything as class0 would meet"));
}

TEST(DiagnosisTest, ALuckyDrawOfRandomLabelsIsPromisedNothing) {
  // The best learner errs on 38% of these 201 parts, 2.7 standard errors better than the guess.
  const DataSet parts = Clusters({0.5, 0.5}, 2, 0, {.sample_count = 201, .seed = 1025});
  EXPECT_FALSE(
      IsGood(LastCheckpoint(RepeatShots(parts, Shots::kWithPartIds, 5, 1025), v1::Settings())));
}

TEST(AdviceTest, NamesAColumnThatGivesTheLabelAway) {
  DataSet data = Line({0.5, 0.5}, 1, 200);
  EXPECT_THAT(LastCheckpoint(data, ErrorTarget(0.1)).message(),
              Not(HasSubstr("gives the label away")));
  for (v1::Sample& sample : data.samples) sample.set_numbers(1, sample.label() == kGood);
  EXPECT_THAT(LastCheckpoint(data, ErrorTarget(0.1)).message(),
              HasSubstr("x1 gives the label away"));
  for (v1::Sample& sample : data.samples) {
    sample.set_numbers(1, 9 * sample.numbers(1) + sample.numbers(0));
  }
  const v1::Checkpoint measured = LastCheckpoint(data, ErrorTarget(0.1));
  EXPECT_TRUE(IsGood(measured));
  EXPECT_THAT(measured.message(), HasSubstr("x1 alone gives the label away"));
  EXPECT_EQ(
      LastCheckpoint(Line({0.5, 0.5}, 20, 200), ErrorTarget(0.1)).diagnosis().giveaway_feature(),
      "");
}

TEST(AdviceTest, SaysAboutHowManyMoreLabelsWillHelp) {
  const DataSet data = Checkerboard(3, {.sample_count = 300});
  EXPECT_THAT(AdviceFor(data, v1::VERDICT_KEEP_LABELLING, 1234),
              HasSubstr("More labels will help: about 1,300 more"));
  EXPECT_THAT(AdviceFor(data, v1::VERDICT_STOP, 9000), HasSubstr("raise the plan"));
}

TEST(DiagnosisTest, DegenerateStationsGetFiniteFigures) {
  const std::vector<void (*)(v1::Sample&)> changes = {
      [](v1::Sample& sample) { sample.set_label(kGood); },
      [](v1::Sample& sample) { sample.set_label(sample.id() == "150" ? kGood : "other"); },
      [](v1::Sample& sample) { sample.set_part("one"); },
      [](v1::Sample& sample) { sample.set_part(std::stoi(sample.id()) % 2 ? "odd" : "even"); },
      [](v1::Sample& sample) { sample.set_operator_(sample.id()); },
      [](v1::Sample& sample) { std::ranges::fill(*sample.mutable_numbers(), NAN); }};
  for (const auto change : changes) {
    DataSet data = Line({0.5, 0.5}, 3, 200);
    std::ranges::for_each(data.samples, change);
    const v1::Checkpoint checkpoint = LastCheckpoint(data, Limits(kGood, 0.01, 0.05));
    EXPECT_FALSE(IsGood(checkpoint));
    EXPECT_THAT(checkpoint.DebugString(), Not(testing::ContainsRegex("\\b(nan|inf)\\b")));
    EXPECT_LE(checkpoint.diagnosis().review().operators_size(), 64);
  }
}

}  // namespace
}  // namespace forewarn
