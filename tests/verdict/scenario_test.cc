#include <gtest/gtest.h>

#include "tests/support/scenarios.h"

namespace forewarn {
namespace {

// A few short campaigns each; the diagnosis study runs many long ones.
class ScenarioTest : public testing::TestWithParam<size_t> {};

TEST_P(ScenarioTest, Holds) {
  constexpr int kDraws = 6;
  const Scenario& scenario = Scenarios()[GetParam()];
  int failures = 0;
  for (int seed = 0; seed < kDraws; ++seed) failures += scenario.fails(seed, 500);
  // No allowance reaches one in six, so none of these may fail.
  EXPECT_LE(failures, scenario.allowance * kDraws) << scenario.failure;
}

INSTANTIATE_TEST_SUITE_P(Lines, ScenarioTest, testing::Range<size_t>(0, Scenarios().size()),
                         [](const auto& index) { return Scenarios()[index.param].name; });

}  // namespace
}  // namespace forewarn
