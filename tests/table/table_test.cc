#include "server/table/table.h"

#include <algorithm>
#include <cmath>

#include "common/random.h"
#include "gtest/gtest.h"
#include "tests/support/random_table.h"

namespace forewarn {
namespace {

template <typename T>
std::vector<T> Listed(std::span<const T> items) {
  return {items.begin(), items.end()};
}

TEST(TableTest, RanksNumbersAndNumbersCategories) {
  Column numbers("n", /*numeric=*/true);
  numbers.AppendNumbers(std::vector{5.0, std::nan(""), -0.0});
  numbers.AppendNumbers(std::vector{2.0, 5.0, 0.0});
  EXPECT_EQ(Listed(numbers.codes()), (std::vector<uint32_t>{2, kMissing, 0, 1, 2, 0}));
  EXPECT_EQ(Listed(numbers.numbers()), (std::vector<double>{0, 2, 5}));
  EXPECT_EQ(Listed(numbers.sorted_rows()), (std::vector<Row>{2, 5, 3, 0, 4}));
  EXPECT_EQ(Listed(numbers.positions()), (std::vector<uint32_t>{3, 5, 0, 2, 4, 1}));

  Column categories("c", /*numeric=*/false);
  for (const char* text : {"red", "", "blue", "red"}) categories.AppendCategory(text);
  EXPECT_EQ(Listed(categories.codes()), (std::vector<uint32_t>{0, kMissing, 1, 0}));
  EXPECT_TRUE(categories.has_missing());
}

TEST(TableTest, IsTheSameHoweverRowsAreBatched) {
  for (int seed = 0; seed < 20; ++seed) {
    const Samples samples = RandomSamples(seed, 300);
    const Table whole = samples.ToTable();
    Table batched(samples.features);
    Random random(seed);
    for (std::span rest = samples.samples; !rest.empty();) {
      const size_t count = std::min<size_t>(random.Below(40), rest.size());
      batched.Append(rest.first(count));
      rest = rest.subspan(count);
    }
    for (size_t i = 0; i < whole.features().size(); ++i) {
      const Column& expected = whole.features()[i];
      const Column& column = batched.features()[i];
      EXPECT_EQ(Listed(column.codes()), Listed(expected.codes()));
      EXPECT_EQ(Listed(column.numbers()), Listed(expected.numbers()));
      EXPECT_EQ(Listed(column.sorted_rows()), Listed(expected.sorted_rows()));
      EXPECT_EQ(Listed(column.positions()), Listed(expected.positions()));
    }
  }
}

}  // namespace
}  // namespace forewarn
