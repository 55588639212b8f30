#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "common/random.h"
#include "server/calibration/calibrate.h"
#include "server/measure/evidence/altered_copies.h"
#include "server/measure/evidence/leakage.h"
#include "server/measure/measure.h"
#include "server/table/groups.h"
#include "server/verdict/checkpoint.h"
#include "tests/support/campaign.h"
#include "tests/support/known_floors.h"
#include "tests/support/lines.h"

namespace forewarn {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr char kPassed[] = "class0";

// Two kinds of defect, which the features hardly show.
DataSet Castings(int features, uint64_t seed = 1) {
  return Clusters({0.8, 0.1, 0.1}, features, 0.5, {.sample_count = 600, .seed = seed});
}

std::vector<std::string> LeakingFeatures(const DataSet& data) {
  const Table table = TableOf(data);
  std::vector<std::string> features;
  for (const v1::Leak& leak : FindLeaks(table, FindGroups(table), kMissing)) {
    features.insert(features.end(), leak.features().begin(), leak.features().end());
  }
  return features;
}

v1::Checkpoint Judged(const DataSet& data, const v1::Settings& settings) {
  return *MakeCheckpoint(*Measure(TableOf(data), settings, {}), settings, ShippedCalibration());
}

std::vector<v1::Reason> CodesOf(const v1::Checkpoint& checkpoint) {
  std::vector<v1::Reason> codes;
  for (const v1::CodedReason& reason : checkpoint.reasons()) codes.push_back(reason.code());
  return codes;
}

TEST(LeakTest, CodesLeakAndMeasurementsDoNot) {
  Random random(1);
  const auto leaks = [](const std::function<double(int label)>& value) {
    DataSet data = Castings(3);
    for (v1::Sample& sample : data.samples)
      sample.set_numbers(0, value(sample.label().back() - '0'));
    return LeakingFeatures(data) == std::vector<std::string>{"x0"};
  };
  EXPECT_TRUE(leaks([](int label) { return label; }));
  EXPECT_TRUE(leaks([&](int label) { return (label > 0) != (random.Unit() < 0.01); }));
  EXPECT_TRUE(leaks([&](int label) { return label > 0 ? 100 + random.Below(12) : 0; }));
  EXPECT_TRUE(leaks([&](int label) { return 2 * random.Below(15) + (label > 0); }));
  EXPECT_TRUE(leaks([&](int label) { return label > 0 ? random.Unit() : NAN; }));
  EXPECT_FALSE(leaks([&](int label) { return 2 * label + random.Unit(); }));
  EXPECT_FALSE(leaks([&](int label) { return label + random.Below(8) / 10.0; }));
  EXPECT_FALSE(leaks([&](int label) { return label > 0 ? 1 + random.Unit() : 0; }));
  EXPECT_FALSE(leaks([&](int label) { return (label > 0) != (random.Unit() < 0.1); }));
}

TEST(LeakTest, DefectFlagsLeakTogether) {
  DataSet data = Castings(7);
  Random random(1);
  for (v1::Sample& sample : data.samples) {
    const int raised = sample.label() == kPassed ? -1 : static_cast<int>(random.Below(4));
    for (int flag = 0; flag < 4; ++flag) sample.set_numbers(flag, flag == raised);
    sample.set_numbers(4, random.Unit() < 0.05);
  }
  EXPECT_THAT(LeakingFeatures(data), ElementsAre("x0", "x1", "x2", "x3"));
}

TEST(LeakTest, ManyRareValuesAreNoFlags) {
  DataSet data = Clusters({0.5, 0.5}, 2000, 0, {.sample_count = 200});
  for (v1::Sample& sample : data.samples) {
    for (double& number : *sample.mutable_numbers()) number = number > 2.5;
  }
  EXPECT_THAT(LeakingFeatures(data), IsEmpty());
}

TEST(CopiesTest, AlteredCopiesAreToldFromSamples) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    const auto find = [](const DataSet& data) {
      const Table table = TableOf(data);
      return FindAlteredCopies(table, FindGroups(table));
    };
    const DataSet data = Castings(6 + 3 * seed, seed);
    EXPECT_FALSE(find(data)) << seed;
    const auto jittered = find(Oversample(data, "class1", Oversampling::kJittered, 400, seed));
    ASSERT_TRUE(jittered) << seed;
    EXPECT_FALSE(jittered->interpolated());
    EXPECT_NEAR(jittered->distinct_part_count(), 60, 20);
    const auto smote = find(Oversample(data, "class2", Oversampling::kInterpolated, 400, seed));
    ASSERT_TRUE(smote) << seed;
    EXPECT_EQ(smote->label(), "class2");
  }
}

TEST(CopiesTest, ThreeMeasurementsShowInterpolation) {
  const DataSet noise = Clusters({0.9, 0.1}, 3, 0, {.sample_count = 300});
  const Table table = TableOf(Oversample(noise, "class1", Oversampling::kInterpolated, 300, 1));
  EXPECT_TRUE(FindAlteredCopies(table, FindGroups(table)));
}

TEST(CopiesTest, OversampledNoiseGetsNoGoodVerdict) {
  const DataSet noise = Clusters({0.9, 0.1}, 8, 0, {.sample_count = 300});
  v1::Settings settings = ErrorTarget(0.2);
  const v1::Checkpoint exact =
      Judged(Oversample(noise, "class1", Oversampling::kExact, 500, 1), settings);
  EXPECT_FALSE(IsGood(exact));
  EXPECT_THAT(exact.notes(),
              Contains(testing::HasSubstr("800 samples count as 300 distinct parts")));
  for (const Oversampling how : {Oversampling::kJittered, Oversampling::kInterpolated}) {
    const v1::Checkpoint checkpoint = Judged(Oversample(noise, "class1", how, 300, 1), settings);
    EXPECT_EQ(checkpoint.verdict(), v1::VERDICT_NEEDS_REVIEW);
    EXPECT_EQ(checkpoint.diagnosis().doubt(), v1::DOUBT_ALTERED_COPIES);
  }
  settings.set_distinct_parts(true);
  EXPECT_TRUE(
      IsGood(Judged(Oversample(noise, "class1", Oversampling::kJittered, 300, 1), settings)));
}

TEST(CopiesTest, TooFewLotsAreNamedAsTheCause) {
  DataSet data = LotsOfOneLabel(20, 0, {.sample_count = 300});
  for (int row = 0; row < 300; ++row) data.samples[row].set_lot(std::to_string(row / 20));
  EXPECT_THAT(JudgeCampaign(MeasureCampaign(data), {}).back().message(),
              testing::HasSubstr("label parts from more lots"));
}

TEST(CopiesTest, ALabelThatFollowsTheLotIsTestedAcrossLots) {
  DataSet data = LotsOfOneLabel(10, 0, {.sample_count = 600});
  for (int row = 0; row < 600; ++row) data.samples[row].set_lot(std::to_string(row / 10));
  Random(1).Shuffle(data.samples);
  const v1::Checkpoint checkpoint = Judged(data, ErrorTarget(0.25));
  EXPECT_FALSE(IsGood(checkpoint));
  EXPECT_THAT(CodesOf(checkpoint), Contains(v1::REASON_LABELLED_BY_LOT));
  for (const int lots : {1, 5, 60, 300, 600}) {
    for (int row = 0; row < 600; ++row) data.samples[row].set_lot(std::to_string(row % lots));
    EXPECT_FALSE(IsLabelledByLot(TableOf(data))) << lots;
  }
}

TEST(FindingsTest, AnOperatorWhoPassesDefectsIsNamedBeforeMoreLabels) {
  DataSet data = Clusters({0.85, 0.15}, 3, 3, {.sample_count = 1200});
  AssignOperators(data, 3);
  Random random(1);
  for (v1::Sample& sample : data.samples) {
    if (sample.operator_() == "op1" && random.Unit() < 0.6) sample.set_label(kPassed);
  }
  const v1::Checkpoint checkpoint = Judged(data, Limits(kPassed, 0.1, 0.15));
  const v1::OperatorSummary& first = checkpoint.diagnosis().review().operators(0);
  EXPECT_EQ(first.name(), "op1");
  EXPECT_TRUE(first.passes_defects());
  EXPECT_NEAR(1.0 * first.escape_count() / first.defective_part_count(), 0.65, 0.15);
  EXPECT_FALSE(checkpoint.diagnosis().review().operators(1).stands_out());
  EXPECT_THAT(CodesOf(checkpoint), Contains(v1::REASON_OPERATOR_PASSES_DEFECTS));
}

TEST(FindingsTest, HiddenDefectsAreNoSuspects) {
  const DataSet data = Clusters({0.9, 0.1}, 3, 0, {.sample_count = 400});
  EXPECT_EQ(Judged(data, {}).diagnosis().review().suspect_count(), 0);
}

TEST(FindingsTest, TheConfusionTableAddsUpAndNoPairIsBlamedForScatteredErrors) {
  const DataSet data = Clusters({0.2, 0.2, 0.2, 0.2, 0.2}, 2, 1, {.sample_count = 500});
  const v1::Checkpoint checkpoint = Judged(data, ErrorTarget(0.02));
  for (int label = 0; label < 5; ++label) {
    const v1::ClassRecall& row = checkpoint.diagnosis().recalls(label);
    ASSERT_EQ(row.answers_size(), 5);
    EXPECT_NEAR(std::reduce(row.answers().begin(), row.answers().end()), row.part_count(), 0.1);
    EXPECT_NEAR(row.answers(label), row.recall() * row.part_count(), 0.1);
  }
  const auto reason =
      std::ranges::find(checkpoint.reasons(), v1::REASON_INSEPARABLE, &v1::CodedReason::code);
  ASSERT_NE(reason, checkpoint.reasons().end());
  EXPECT_FALSE(reason->has_label());
}

}  // namespace
}  // namespace forewarn
