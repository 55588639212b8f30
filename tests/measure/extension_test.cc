#include "server/measure/extension.h"

#include <gmock/gmock.h>

#include "server/measure/subsample.h"
#include "tests/support/fixtures.h"
#include "tests/support/lines.h"

namespace forewarn {
namespace {

TEST(Extension, ABaseIsMeasuredInFullAndUnderATenthOutOfDate) {
  for (int size = 100; size <= 200'000; size += 100) {
    const int base = BaseSize(size);
    ASSERT_EQ(BaseSize(base), base) << size;
    ASSERT_LT(size - base, size / 10) << size;
    ASSERT_TRUE(base == size || (size > 2000 && !IsNeverSkipped(size))) << size;
  }
  EXPECT_EQ(BaseSize(10'900), 10'000);
}

TEST(Extension, HoldsOnlyWhileNewSamplesAreLikeTheOld) {
  const DataSet steady = Clusters({0.9, 0.1}, 2, 5, {2100});
  const v1::Measurement base = Measure(TableOf(steady, 2000), {}, {}).value();
  const auto extend = [&](const DataSet& data) {
    return Extend(base, TableOf(data), {}, {}).value();
  };
  const v1::Measurement extended = extend(steady).value();
  EXPECT_EQ(extended.sample_count(), 2100);
  EXPECT_EQ(MeasuredSize(extended), 2000);

  DataSet mislabelled = steady;
  for (int row = 2000; row < 2100; ++row) mislabelled.samples[row].set_label("class0");
  EXPECT_FALSE(extend(mislabelled));
  DataSet more_defects = Clusters({0.5, 0.5}, 2, 5, {.sample_count = 2100, .seed = 1});
  std::copy_n(steady.samples.begin(), 2000, more_defects.samples.begin());
  EXPECT_FALSE(extend(more_defects));
  DataSet new_label = steady;
  new_label.samples.back().set_label("crack");
  EXPECT_FALSE(extend(new_label));
}

TEST(Extension, DoesNotHoldOnceALineIsRepaired) {
  const DataSet clean = Clusters(kEvenShares, 2, 8, {2100});
  DataSet data = clean;
  FlipLabels(data, 0.25, 1);
  std::copy(clean.samples.begin() + 2000, clean.samples.end(), data.samples.begin() + 2000);
  EXPECT_FALSE(Extend(Measure(TableOf(data, 2000), {}, {}).value(), TableOf(data), {}, {}).value());
}

TEST(Subsample, IsInOrderEvenAndOutOfStepWithCycles) {
  EXPECT_TRUE(Subsample(100'000, 17).has_all());
  EXPECT_EQ(Subsample(100'000, 17).PlaceOf(99'999), 99'999);
  EXPECT_EQ(Subsample(90'000, 4000).size(), 6250);
  const Subsample rows(800'000, 17);
  ASSERT_EQ(rows.size(), 100'000);
  std::vector<int> by_cavity(8);
  for (int row = 0; row < rows.size(); ++row) {
    ASSERT_EQ(rows.PlaceOf(row) / 8, row);
    ++by_cavity[rows.PlaceOf(row) % 8];
  }
  EXPECT_THAT(by_cavity, testing::Each(testing::AllOf(testing::Gt(12'000), testing::Lt(13'000))));
}

}  // namespace
}  // namespace forewarn
