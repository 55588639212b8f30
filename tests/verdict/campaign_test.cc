// Whole campaigns on fresh draws of problems whose right verdict is known.
#include "tests/support/campaign.h"

#include <gmock/gmock.h>

#include "tests/support/fixtures.h"

namespace forewarn {
namespace {

using testing::Contains;
using testing::Not;

constexpr uint64_t kCampaignDraws = 10;

std::vector<v1::Verdict> CampaignVerdicts(const DataSet& data_set, double target) {
  std::vector<v1::Verdict> verdicts;
  for (const v1::Checkpoint& checkpoint :
       JudgeCampaign(MeasureCampaign(data_set), Aiming(target))) {
    verdicts.push_back(checkpoint.verdict());
  }
  return verdicts;
}

TEST(Campaigns, RandomLabelsAreStoppedBy300) {
  for (uint64_t seed = 0; seed < kCampaignDraws; ++seed) {
    const int features = 2 + 2 * seed;
    EXPECT_EQ(CampaignVerdicts(Clusters(kEvenShares, features, 0, {300, 0, 0, seed}), 0.1).back(),
              v1::VERDICT_STOP)
        << seed;
  }
}

// The best learner ends under 2% on this board.
TEST(Campaigns, ACheckerboardThatThePlanLearnsIsNeverStopped) {
  for (uint64_t seed = 0; seed < kCampaignDraws; ++seed) {
    EXPECT_THAT(CampaignVerdicts(Checkerboard(4, {600, 0, 0, seed}), 0.05),
                Not(Contains(v1::VERDICT_STOP)))
        << seed;
  }
}

TEST(Campaigns, SeparableClassesMeetTheTarget) {
  for (uint64_t seed = 0; seed < kCampaignDraws; ++seed) {
    EXPECT_EQ(CampaignVerdicts(Clusters(kEvenShares, 3, 10, {200, 2, 0, seed}), 0.05).back(),
              v1::VERDICT_TARGET_MET)
        << seed;
  }
}

// Redrawing 30% of two labels leaves a floor of 15%.
TEST(Campaigns, LabelNoiseAboveTheTargetIsStoppedAndNeverPromised) {
  for (uint64_t seed = 0; seed < kCampaignDraws; ++seed) {
    const auto verdicts = CampaignVerdicts(Clusters(kEvenShares, 2, 10, {500, 1, 0.3, seed}), 0.05);
    EXPECT_EQ(verdicts.back(), v1::VERDICT_STOP) << seed;
    EXPECT_THAT(verdicts, Not(Contains(v1::VERDICT_ON_TRACK))) << seed;
  }
}

// Trees learn each lot's label by heart once they have seen it a few times, and end under 3%.
TEST(Campaigns, LabelsThatFollowManyLotsAreNeverStopped) {
  for (uint64_t seed = 0; seed < kCampaignDraws; ++seed) {
    EXPECT_THAT(CampaignVerdicts(Kinds(250, 3, 0, {500, 2, 0, seed}), 0.05),
                Not(Contains(v1::VERDICT_STOP)))
        << seed;
  }
}

// It looks random at first, but the plan covers all 512 combinations.
TEST(Campaigns, AParityThatThePlanCanMemoriseIsNeverStopped) {
  for (uint64_t seed = 0; seed < kCampaignDraws; ++seed) {
    EXPECT_THAT(CampaignVerdicts(Parity(9, 2, 5, {400, 0, 0, seed}), 0.05),
                Not(Contains(v1::VERDICT_STOP)))
        << seed;
  }
}

TEST(Campaigns, RandomLabelsOnFewCombinationsAreStopped) {
  for (uint64_t seed = 0; seed < kCampaignDraws; ++seed) {
    EXPECT_EQ(CampaignVerdicts(Parity(7, 2, 5, {400, 0, 1, seed}), 0.1).back(), v1::VERDICT_STOP)
        << seed;
  }
}

// Adds further shots of the first sample under `label`.
DataSet WithReshotPart(DataSet data_set, int shots, const std::string& label, bool part_ids) {
  for (v1::Sample& sample : data_set.samples) sample.set_part(part_ids ? sample.id() : "");
  data_set.samples[0].set_label(label);
  for (int shot = 0; shot < shots; ++shot) {
    v1::Sample sample = data_set.samples[0];
    sample.set_id("shot" + std::to_string(shot));
    data_set.samples.push_back(sample);
  }
  return data_set;
}

TEST(Campaigns, OnePartWithManyShotsDecidesNothing) {
  const DataSet noisy = Clusters(kEvenShares, 2, 10, {200, 0, 0.4, 1});
  const DataSet clean = Clusters(kEvenShares, 2, 10, {400, 0, 0, 1});
  for (const auto& [label, part_ids] :
       {std::pair<std::string, bool>(clean.samples[0].label(), true),
        {"slip", true},
        {"slip", false}}) {
    EXPECT_THAT(CampaignVerdicts(WithReshotPart(noisy, 800, label, part_ids), 0.1),
                Not(Contains(v1::VERDICT_TARGET_MET)));
    EXPECT_THAT(CampaignVerdicts(WithReshotPart(clean, 100, label, part_ids), 0.03),
                Not(Contains(v1::VERDICT_STOP)));
  }
  EXPECT_EQ(CampaignVerdicts(WithReshotPart(clean, 100, "slip", true), 0.03).back(),
            v1::VERDICT_TARGET_MET);
  EXPECT_THAT(CampaignVerdicts(WithReshotPart(noisy, 800, noisy.samples[0].label(), false), 0.1),
              Not(Contains(v1::VERDICT_TARGET_MET)));
}

}  // namespace
}  // namespace forewarn
