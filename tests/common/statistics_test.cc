#include "common/statistics.h"

#include <gtest/gtest.h>

#include <cmath>

#include "common/number_format.h"

namespace forewarn {
namespace {

double ChanceOfAtMost(int count, int total, double rate) {
  double term = std::pow(1 - rate, total);
  double sum = term;
  for (int k = 0; k < count; ++k) sum += term *= (total - k) * rate / ((k + 1) * (1 - rate));
  return sum;
}

TEST(StatisticsTest, BoundsLeaveFivePercentInTheBinomialTail) {
  for (const int count : {1, 5, 40}) {
    EXPECT_NEAR(ChanceOfAtMost(count, 100, UpperBound(count, 100)), 0.05, 1e-9);
    EXPECT_NEAR(ChanceOfAtMost(count - 1, 100, LowerBound(count, 100)), 0.95, 1e-9);
  }
  EXPECT_EQ(LowerBound(0, 100), 0);
  EXPECT_EQ(UpperBound(100, 100), 1);
  EXPECT_EQ(UpperBound(0, 0), 1);
}

TEST(StatisticsTest, ProvingOnePercentTakes299WithNoMiss) {
  EXPECT_EQ(PartsToProve({0, 0}, 0.01), 299);
  EXPECT_EQ(PartsToProve({0, 50}, 0.01), 249);
  EXPECT_EQ(PartsToProve({0, 299}, 0.01), 0);
  EXPECT_EQ(PartsToProve({1, 100}, 0.01), 373);
  EXPECT_EQ(PartsToProve({0, 10}, 0), 1'000'000'000);
}

TEST(StatisticsTest, LargestCountInvertsTheBound) {
  EXPECT_NEAR(LargestCountWithin(UpperBound, 200, UpperBound(7, 200)), 7, 0.01);
  EXPECT_LT(LargestCountWithin(UpperBound, 298, 0.01), 0);
  EXPECT_EQ(LargestCountWithin(LowerBound, 10, 1), 10);
}

TEST(StatisticsTest, ExcessIsOneSided) {
  EXPECT_EQ(Excess({10, 100}, {200, 1000}), 0);
  EXPECT_NEAR(Excess({5100, 10000}, {5000, 10000}), 1.4, 0.01);
  EXPECT_NEAR(CriticalExcess(0.05), 1.645, 0.001);
}

TEST(WordingTest, FiguresAreShort) {
  EXPECT_EQ(Percent(0.2134), "21%");
  EXPECT_EQ(Percent(0.05), "5%");
  EXPECT_EQ(Percent(0.0999), "10%");
  EXPECT_EQ(Percent(0.00254), "0.25%");
  EXPECT_EQ(Percent(1e-9), "0%");
  EXPECT_EQ(Roughly(1234), "1,300");
  EXPECT_EQ(Roughly(100), "100");
}

TEST(Spread, IsWhatCountingDoesNotExplain) {
  const Tally steady[] = {{96, 1000}, {104, 1000}, {91, 1000}, {109, 1000}};
  EXPECT_EQ(SpreadOf(steady).beyond_noise, 0);
  EXPECT_LT(SpreadOf(steady).excess, 1);
  const Tally swinging[] = {{100, 1000}, {300, 1000}, {100, 1000}, {300, 1000}, {}};
  EXPECT_NEAR(SpreadOf(swinging).beyond_noise, (Stabilize(0.3) - Stabilize(0.1)) / 2, 0.002);
  EXPECT_GT(SpreadOf(swinging).excess, 10);
  EXPECT_EQ(SpreadOf({swinging, 1}).excess, 0);
}

}  // namespace
}  // namespace forewarn
