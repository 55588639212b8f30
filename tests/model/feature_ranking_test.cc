#include "server/model/feature_ranking.h"

#include <gtest/gtest.h>

#include <set>
#include <string>

#include "tests/support/known_floors.h"
#include "tests/support/lines.h"

namespace forewarn {
namespace {

std::set<std::string> ReliedOn(const v1::FeatureRanking& ranking) {
  std::set<std::string> names;
  for (const v1::FeatureReliance& reliance : ranking.features()) {
    if (reliance.relied_on()) names.insert(reliance.feature());
  }
  return names;
}

TEST(FeatureRankingTest, EveryLearnerReliesOnTheInformativeFeaturesAlone) {
  const DataSet data = Clusters({0.5, 0.5}, 2, 3, {.sample_count = 600, .idle_features = 4});
  const Table table = TableOf(data);
  for (const LearnerKind& learner : AllLearners()) {
    const v1::FeatureRanking ranking = *RankFeatures(table, learner, 0, {});
    EXPECT_EQ(ReliedOn(ranking), std::set({data.features[0].name(), data.features[1].name()}))
        << learner.name;
    EXPECT_FALSE(ranking.rest().relied_on()) << learner.name;
  }
}

TEST(FeatureRankingTest, FeaturesThatMatterOnlyJointlyAreFound) {
  const Table table = TableOf(Parity(5, 2, 2, {.sample_count = 400}));
  const v1::FeatureRanking ranking = *RankFeatures(table, *FindLearner("random_forest"), 0, {});
  EXPECT_EQ(ReliedOn(ranking).size(), 2);
  EXPECT_NEAR(ranking.features(0).error_rise(), 0.5, 0.1);
}

TEST(FeatureRankingTest, ManyWeakFeaturesAreNotCalledIdle) {
  const Table table = TableOf(Clusters({0.5, 0.5}, 100, 3, {.sample_count = 400}));
  const v1::FeatureRanking ranking = *RankFeatures(table, *FindLearner("naive_bayes"), 0, {});
  EXPECT_EQ(ranking.unlisted_count(), 70);
  EXPECT_TRUE(ranking.rest().relied_on());
}

TEST(FeatureRankingTest, AStopCancelsIt) {
  const std::stop_source stop;
  stop.request_stop();
  const Table table = TableOf(Clusters({0.5, 0.5}, 2, 3, {.sample_count = 100}));
  EXPECT_TRUE(
      absl::IsCancelled(RankFeatures(table, *FindLearner("svm"), 0, stop.get_token()).status()));
}

}  // namespace
}  // namespace forewarn
