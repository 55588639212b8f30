#include "server/calibration/linear_fit.h"

#include <gmock/gmock.h>

#include "common/random.h"

namespace forewarn {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

// 1 + 2x and then uniform noise from 0 to x, in ten families.
Observations Fan() {
  Random random(1);
  Observations rows;
  rows.term_count = 2;
  for (int i = 0; i < 5000; ++i) {
    const double x = 1 + 4 * random.Unit();
    rows.terms.insert(rows.terms.end(), {1, x});
    rows.targets.push_back(1 + 2 * x + x * random.Unit());
    rows.weights.push_back(1);
    rows.families.push_back(i / 500);
  }
  return rows;
}

TEST(LinearFit, FindsTheLineOfEachQuantile) {
  for (const double quantile : {0.5, 0.95}) {
    LinearFitOptions options;
    options.quantile = quantile;
    options.rounds = 60;
    EXPECT_THAT(FitLinear(Fan(), options).coefficients,
                ElementsAre(DoubleNear(1, 0.1), DoubleNear(2 + quantile, 0.05)));
  }
}

TEST(LinearFit, ALeftOutFamilyHasNoSayInItsOwnValues) {
  LinearFitOptions options;
  options.rounds = 0;
  Observations rows = Fan();
  const LinearFit before = FitLinear(rows, options);
  for (int i = 0; i < 500; ++i) rows.targets[i] += 100;
  const LinearFit after = FitLinear(rows, options);
  EXPECT_NEAR(after.left_out[0], before.left_out[0], 1e-6);
  EXPECT_GT(after.left_out[500], before.left_out[500] + 5);
}

TEST(LinearFit, QuantilesCountWeight) {
  const std::vector<double> values = {3, 1, 2};
  const std::vector<double> weights = {1, 8, 1};
  EXPECT_EQ(Quantile(values, weights, 0.5), 1);
  EXPECT_EQ(Quantile(values, weights, 0.85), 2);
  EXPECT_EQ(Quantile(values, weights, 0.95), 3);
}

}  // namespace
}  // namespace forewarn
