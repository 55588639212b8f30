#include "server/table/groups.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "common/random.h"
#include "server/table/label_order.h"
#include "tests/support/known_floors.h"
#include "tests/support/lines.h"

namespace forewarn {
namespace {

DataSet Noise(int sample_count, int features, uint64_t seed) {
  return Clusters({0.5, 0.5}, features, 0, {.sample_count = sample_count, .seed = seed});
}

template <typename Change>
DataSet ChangeNumbers(DataSet data, Change change) {
  for (v1::Sample& sample : data.samples) {
    for (double& number : *sample.mutable_numbers()) number = change(number);
  }
  return data;
}

size_t CountGroups(const DataSet& data) {
  const std::vector<Row> group_of = FindGroups(TableOf(data));
  return std::set<Row>(group_of.begin(), group_of.end()).size();
}

// The shots that are not in the group of their part's first shot.
int CountStrayShots(const DataSet& data) {
  const std::vector<Row> group_of = FindGroups(TableOf(data));
  std::map<std::string, Row> group_of_part;
  int strays = 0;
  for (Row row = 0; row < group_of.size(); ++row) {
    const std::string& id = data.samples[row].id();
    const std::string part = id.substr(0, id.find('/'));
    strays += group_of_part.try_emplace(part, group_of[row]).first->second != group_of[row];
  }
  return strays;
}

TEST(GroupsTest, IndependentSamplesStayApart) {
  for (int seed = 0; seed < 200; ++seed) {
    EXPECT_EQ(CountGroups(Noise(100, 1 + seed % 8, seed)), 100) << seed;
  }
}

TEST(GroupsTest, ShotsOfAPartShareAGroup) {
  for (const Shots shots : {Shots::kWithPartIds, Shots::kExactCopies, Shots::kConsecutive}) {
    for (int seed = 0; seed < 20; ++seed) {
      const DataSet data = RepeatShots(Noise(50, 2 + seed % 6, seed), shots, 2 + seed, seed);
      EXPECT_LE(CountStrayShots(data), data.samples.size() / 100) << seed;
      EXPECT_GE(CountGroups(data), 45) << seed;
    }
  }
}

TEST(GroupsTest, UnitsMakeNoDifference) {
  const DataSet data = RepeatShots(Noise(100, 4, 1), Shots::kConsecutive, 3, 1);
  for (const double unit : {1e-300, 1e-9, 1e30, std::numeric_limits<double>::max() / 5}) {
    const DataSet scaled = ChangeNumbers(data, [&](double number) { return number * unit; });
    EXPECT_EQ(FindGroups(TableOf(scaled)), FindGroups(TableOf(data))) << unit;
  }
}

TEST(GroupsTest, CopiesJoinDifferentPartIds) {
  DataSet data = Noise(100, 3, 1);
  data.samples[10].set_part("a");
  data.samples[20].set_part("a");
  data.samples[30] = data.samples[20];
  data.samples[30].set_part("b");
  data.samples[40].set_part("b");
  EXPECT_EQ(FindGroups(TableOf(data))[40], 10);
  EXPECT_EQ(CountGroups(data), 97);
}

TEST(GroupsTest, ChanceRepeatsInACoarseTableStayApart) {
  for (int features = 1; features <= 9; ++features) {
    const DataSet data =
        ChangeNumbers(Noise(1000, features, features), [](double number) { return number > 0; });
    EXPECT_EQ(CountGroups(data), 1000) << features;
  }
}

TEST(GroupsTest, ChanceRepeatsStayApartWhereTheValuesDecideTheLabel) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    EXPECT_GT(CountGroups(Parity(9, 2, 5, {400, 0, 0, seed})), 390) << seed;
  }
}

TEST(GroupsTest, PaddedDefectsInACoarseTableAreCopies) {
  DataSet data = Parity(8, 2, 0, {1000});
  for (int defect = 0; defect < 5; ++defect) {
    v1::Sample sample = data.samples[defect];
    sample.set_label("bad");
    data.samples.insert(data.samples.end(), 10, sample);
  }
  const std::vector<Row> group_of = FindGroups(TableOf(data));
  EXPECT_EQ(std::set<Row>(group_of.begin() + 1000, group_of.end()).size(), 5);
}

TEST(GroupsTest, AStuckCameraGivesOnePartOfLimitedWeight) {
  DataSet data = Noise(400, 4, 1);
  const v1::Sample frame = data.samples[200];
  data.samples.insert(data.samples.begin() + 200, 600, frame);
  EXPECT_EQ(CountGroups(data), 400);
  const Table table = TableOf(data);
  const std::vector<double> weights = RowWeights(table, FindGroups(table));
  EXPECT_EQ(weights[0], 1);
  EXPECT_DOUBLE_EQ(weights[200] * 601, 5);
}

TEST(GroupsTest, CoarseColumnsThatAllFollowTheLabelAreNoCopies) {
  const DataSet apart = Clusters({0.5, 0.5}, 30, 200, {.sample_count = 200});
  EXPECT_EQ(CountGroups(ChangeNumbers(apart, [](double number) { return number > 15; })), 200);
}

TEST(GroupsTest, CopiesAreFoundAmongSomeChanceRepeats) {
  const DataSet parts = ChangeNumbers(Noise(300, 11, 1), [](double number) { return number > 0; });
  EXPECT_EQ(CountStrayShots(RepeatShots(parts, Shots::kExactCopies, 3, 1)), 0);
}

TEST(GroupsTest, ACommonStateIsNoCopyButAPaddedDefectIs) {
  DataSet data = Clusters({0.9, 0.1}, 4, 3, {.sample_count = 600});
  const auto first_with = [&](const std::string& label) {
    return *std::ranges::find(data.samples, label, &v1::Sample::label);
  };
  data.samples.insert(data.samples.end(), 100, first_with("class0"));
  data.samples.insert(data.samples.end(), 100, first_with("class1"));
  Random(1).Shuffle(data.samples);
  EXPECT_EQ(CountGroups(data), 700);
}

TEST(GroupsTest, LotsAndLabelBlocksAreNoParts) {
  DataSet data = Clusters(std::vector<double>(10, 0.1), 5, 20, {.sample_count = 1000});
  SortByLabel(data);
  EXPECT_EQ(CountGroups(data), 1000);
}

TEST(GroupsTest, ASlowSignalIsCutIntoStretches) {
  double time = 0;
  const DataSet data = ChangeNumbers(Noise(1000, 1, 1), [&](double) { return ++time; });
  EXPECT_EQ(CountGroups(data), 20);
}

TEST(GroupsTest, DegenerateTablesHaveGroups) {
  EXPECT_EQ(CountGroups(Noise(1, 2, 1)), 1);
  EXPECT_EQ(CountGroups(ChangeNumbers(Noise(100, 2, 1), [](double) { return NAN; })), 100);
  EXPECT_TRUE(FindGroups(Table({})).empty());
}

bool InBlocks(const DataSet& data) {
  const Table table = TableOf(data);
  return ArrivesInLabelBlocks(table, FindGroups(table));
}

TEST(LabelOrderTest, ASortedFileIsShuffledTheSameWayEachTime) {
  DataSet data = Clusters({0.9, 0.07, 0.03}, 3, 2, {.sample_count = 500});
  SortByLabel(data);
  EXPECT_TRUE(InBlocks(data));
  DataSet again = data;
  ASSERT_TRUE(IsSortedByLabel(data.samples));
  ShuffleParts(data.features, 0, data.samples);
  ASSERT_TRUE(IsSortedByLabel(again.samples));
  ShuffleParts(again.features, 0, again.samples);
  EXPECT_FALSE(InBlocks(data));
  EXPECT_TRUE(std::ranges::equal(TableOf(data).ids(), TableOf(again).ids()));
  std::set<std::string> ids;
  for (const v1::Sample& sample : data.samples) ids.insert(sample.id());
  EXPECT_EQ(ids.size(), 500);
}

TEST(LabelOrderTest, ShufflingKeepsNearCopiesTogether) {
  DataSet data = RepeatShots(Noise(200, 4, 1), Shots::kConsecutive, 3, 1);
  SortByLabel(data);
  ASSERT_TRUE(IsSortedByLabel(data.samples));
  ShuffleParts(data.features, 0, data.samples);
  EXPECT_EQ(CountStrayShots(data), 0);
}

TEST(LabelOrderTest, ShuffledFilesAreLeftAloneHoweverRareTheirDefects) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const double share = 0.5 / (1 + seed);
    DataSet data = Clusters({1 - share, share}, 2, 3, {.sample_count = 300, .seed = seed});
    EXPECT_FALSE(IsSortedByLabel(data.samples)) << seed;
    EXPECT_FALSE(InBlocks(data)) << seed;
  }
}

TEST(LabelOrderTest, OneSpellOfFailuresIsNotASortedFile) {
  DataSet data = Noise(700, 3, 1);
  for (size_t i = 0; i < data.samples.size(); ++i)
    data.samples[i].set_label(i >= 300 && i < 480 ? "bad" : "ok");
  EXPECT_FALSE(IsSortedByLabel(data.samples));
  EXPECT_TRUE(InBlocks(data));
}

TEST(LabelOrderTest, ATimeSeriesInBlocksIsNotASortedFile) {
  DataSet data = Noise(1000, 3, 1);
  for (size_t i = 0; i < data.samples.size(); ++i)
    data.samples[i].set_label(i / 100 % 2 ? "a" : "b");
  EXPECT_FALSE(IsSortedByLabel(data.samples));
  EXPECT_TRUE(InBlocks(data));
}

TEST(GroupsTest, AnAllClearReadingStaysApartWhicheverLabelComesFirst) {
  DataSet data = Noise(1000, 4, 1);
  for (int row = 0; row < 1000; ++row) {
    data.samples[row].set_label(row > 0 && row <= 840 ? "ok" : "bad");
    if (row > 840) continue;
    for (double& number : *data.samples[row].mutable_numbers()) number = 0;
  }
  EXPECT_GT(CountGroups(data), 900);
}

}  // namespace
}  // namespace forewarn
