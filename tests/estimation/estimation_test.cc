#include <algorithm>
#include <numeric>
#include <set>
#include <string>

#include "gtest/gtest.h"
#include "server/estimation/votes.h"
#include "tests/support/random_table.h"

namespace forewarn {
namespace {

std::vector<Row> Ungrouped(size_t count) {
  std::vector<Row> group_of(count);
  std::iota(group_of.begin(), group_of.end(), 0);
  return group_of;
}

std::vector<int> TimesTested(std::span<const Split> splits, size_t row_count) {
  std::vector<int> times(row_count);
  for (const Split& split : splits) {
    for (const Row row : split.test) ++times[row];
  }
  return times;
}

TEST(VotesTest, DecomposesAWorkedExample) {
  Samples samples = {{}, std::vector<v1::Sample>(3)};
  for (int row = 0; row < 3; ++row) samples.samples[row].set_label(std::to_string(row));
  const Table table = samples.ToTable();
  const std::vector<Split> splits(4, {{}, {0, 1, 2}});
  const Trials trials = {{{0, 0, 0}, {}}, {{0, 0, 0}, {}}, {{0, 1, 0}, {}}, {{1, 1, 1}, {}}};
  const Decomposition result = Votes(table, splits, trials).Decompose();
  EXPECT_DOUBLE_EQ(result.error, 7.0 / 12);
  EXPECT_DOUBLE_EQ(result.bias, 11.0 / 36);
  EXPECT_DOUBLE_EQ(result.variance, 5.0 / 18);
  EXPECT_DOUBLE_EQ(result.uncorrected_variance, 5.0 / 24);
  EXPECT_DOUBLE_EQ(result.webb_bias, 1.0 / 3);
  EXPECT_DOUBLE_EQ(result.webb_variance, 1.0 / 4);
}

TEST(SplitsTest, ARowKeepsItsFoldsAsBlocksArrive) {
  std::vector<Row> group_of = Ungrouped(500);
  for (Row row = 3; row < 500; row += 7) group_of[row] = row / 7 * 2 / 7 * 7;
  const std::vector<Split> later = BlockSplits(group_of, 5);
  const std::vector<Split> earlier = BlockSplits(std::span(group_of).first(200), 5);
  ASSERT_EQ(later.size(), 20);
  EXPECT_EQ(TimesTested(later, 500), std::vector<int>(500, 10));
  for (size_t i = 0; i < later.size(); ++i) {
    EXPECT_TRUE(std::ranges::includes(later[i].train, earlier[i].train));
    EXPECT_TRUE(std::ranges::includes(later[i].test, earlier[i].test));
  }
  EXPECT_NE(later[0].train, later[2].train);
}

TEST(SplitsTest, NoProtocolDividesAGroup) {
  std::vector<Row> group_of(300);
  for (Row row = 0; row < 300; ++row) group_of[row] = row % 70;
  for (const std::vector<Split>& splits :
       {BlockSplits(group_of, 1), FoldSplits(group_of, 1, 10, 91),
        SubSampledSplits(group_of, 1, {.training_size = 10, .overlap = 0.5}).value(),
        HoldOutSplits(group_of, 1, {}).value()}) {
    ASSERT_FALSE(splits.empty());
    for (const Split& split : splits) {
      std::set<Row> trained;
      for (const Row row : split.train) trained.insert(group_of[row]);
      for (const Row row : split.test) EXPECT_FALSE(trained.contains(group_of[row]));
    }
  }
  EXPECT_TRUE(BlockSplits(std::vector<Row>(100, 0), 1).empty());
}

TEST(SplitsTest, SubSamplesFourSegmentsAndARemainder) {
  const std::vector<Split> splits =
      SubSampledSplits(Ungrouped(1000), 1, {.training_size = 100, .overlap = 0.5}).value();
  ASSERT_EQ(splits.size(), 10 * 4 * 2);
  EXPECT_EQ(splits[0].test.size(), 101 + 196);
  EXPECT_EQ(splits[1].test.size(), 100);
  EXPECT_EQ(TimesTested(splits, 1000), std::vector<int>(1000, 10));
  std::set<Row> trained;
  for (const Split& split : splits) {
    EXPECT_EQ(split.train.size(), 100);
    trained.insert(split.train.begin(), split.train.end());
  }
  EXPECT_LE(trained.size(), 1000 - 196);
}

TEST(SplitsTest, TheLeastOverlapGivesPlainCrossValidationAtEverySize) {
  for (int count = 4; count <= 600; ++count) {
    const SubSampledOptions options = {count / 2, std::nullopt, 2};
    ASSERT_EQ(SubSampledSplits(Ungrouped(count), 1, options).value().size(), 4) << count;
  }
  EXPECT_EQ(SubSampledSplits(Ungrouped(500), 1, {450, std::nullopt, 3}).value().size(), 30);
}

TEST(SplitsTest, HoldsOutAllButAPool) {
  const std::vector<Split> splits = HoldOutSplits(Ungrouped(1000), 1, {}).value();
  ASSERT_EQ(splits.size(), 50);
  std::set<Row> pool;
  for (const Split& split : splits) {
    EXPECT_EQ(split.train.size(), 50);
    EXPECT_EQ(split.test, splits[0].test);
    pool.insert(split.train.begin(), split.train.end());
  }
  EXPECT_EQ(pool.size(), 100);
  EXPECT_EQ(splits[0].test.size(), 900);
}

TEST(SplitsTest, NamesTheSettingThatIsOutOfRange) {
  const std::vector<Row> group_of = Ungrouped(100);
  const auto complaint = [&](const SubSampledOptions& options) {
    return std::string(SubSampledSplits(group_of, 1, options).status().message());
  };
  EXPECT_EQ(complaint({{}, {}, 1}), "the number of repeats is 1 but must be from 2 to 1000");
  EXPECT_EQ(complaint({99, {}, 10}), "the training size is 99 but must be from 1 to 98");
  EXPECT_EQ(complaint({33, 0.1, 10}), "the overlap is 0.1 but must be from 0.333333 to below 1");
  EXPECT_EQ(HoldOutSplits(group_of, 1, {26, 50}).status().message(),
            "the training size is 26 but must be from 1 to 25");
}

TEST(TrialsTest, NeitherThreadsNorOtherLearnersChangeAResult) {
  const Table table = RandomSamples(3, 200).ToTable();
  const std::vector<Split> splits = BlockSplits(Ungrouped(200), 1, 3);
  const TrialOptions options = {7, {1}};
  const std::vector<Trials> together =
      RunTrials(table, splits, ClassicLearners(), options, {3, {}}).value();
  for (size_t i = 0; i < together.size(); ++i) {
    const Trials alone =
        RunTrials(table, splits, ClassicLearners().subspan(i, 1), options, {}).value()[0];
    for (size_t split = 0; split < splits.size(); ++split) {
      EXPECT_EQ(alone[split].classes, together[i][split].classes);
      EXPECT_EQ(alone[split].scores, together[i][split].scores);
      EXPECT_EQ(alone[split].scores.size(), splits[split].test.size());
    }
  }
}

TEST(TrialsTest, StopsWhenAsked) {
  const Table table = RandomSamples(3, 200).ToTable();
  std::stop_source source;
  source.request_stop();
  for (const LearnerKind& learner : AllLearners()) {
    EXPECT_EQ(
        RunTrials(table, BlockSplits(Ungrouped(200), 1), {&learner, 1}, {}, {2, source.get_token()})
            .status()
            .code(),
        absl::StatusCode::kCancelled);
  }
}

}  // namespace
}  // namespace forewarn
