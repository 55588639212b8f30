#include <gmock/gmock.h>

#include <cmath>

#include "server/measure/neighbors.h"
#include "server/measure/relevance.h"
#include "server/measure/shared_values.h"
#include "server/table/groups.h"
#include "tests/support/fixtures.h"

namespace forewarn {
namespace {

SharedValues SharedIn(const DataSet& data_set) {
  const Table table = TableOf(data_set, data_set.samples.size());
  return MeasureSharedValues(table, FindGroups(table), {});
}

TEST(SharedValues, PairsShowTheNoiseWithinLots) {
  EXPECT_EQ(SharedIn(Kinds(200, 2, 0, {600, 4})).disagreement, 0);
  // Two labels drawn afresh among four differ three times in four.
  EXPECT_NEAR(SharedIn(Kinds(200, 2, 0, {600, 4, 1})).disagreement, 0.75, 0.1);
  EXPECT_EQ(SharedIn(Kinds(200, 2, 0.01, {600, 4})).disagreement, 1);
}

TEST(SharedValues, DuplicatesShowTheNoiseInACoarseTable) {
  const SharedValues clean = SharedIn(Parity(7, 2, 4, {600}));
  EXPECT_LT(clean.duplicate_disagreement, 0.01);
  EXPECT_NEAR(std::exp(clean.log_combinations), 128, 5);
  EXPECT_NEAR(SharedIn(Parity(7, 2, 4, {600, 0, 1})).duplicate_disagreement, 0.5, 0.1);
}

TEST(SharedValues, AFineMeasurementPromisesNoDuplicates) {
  const SharedValues shared = SharedIn(Clusters(kEvenShares, 1, 1, {100}));
  EXPECT_GT(std::exp(shared.log_combinations), 1e9);
  EXPECT_NEAR(shared.duplicate_disagreement, 0.5, 0.01);
}

TEST(SharedValues, ShotsOfOnePartAreNeverPaired) {
  DataSet data_set = Kinds(200, 2, 0, {600, 4});
  for (v1::Sample& sample : data_set.samples) sample.set_part(std::to_string(sample.numbers(0)));
  EXPECT_EQ(SharedIn(data_set).disagreement, 1);
}

TEST(Neighbors, RelevanceKeepsIdleFeaturesFromHidingThem) {
  const Table table = TableOf(Clusters(kEvenShares, 1, 10, {400, 60}), 400);
  const std::vector<Row> group_of = FindGroups(table);
  const std::vector<float> relevance = MeasureRelevance(table, group_of, 0);
  const std::vector<float> even(relevance.size(), 1);
  EXPECT_LT(MeasureDisagreement(table, group_of, relevance, {}).value_or(Disagreement{1}).nearest,
            0.1);
  EXPECT_GT(MeasureDisagreement(table, group_of, even, {}).value_or(Disagreement{}).nearest, 0.25);
}

}  // namespace
}  // namespace forewarn
