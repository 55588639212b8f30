// The challengers' own promises, and their fast paths against plain versions.

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "common/random.h"
#include "gtest/gtest.h"
#include "server/learners/boosting/boosting.h"
#include "server/learners/boosting/histogram_grower.h"
#include "server/learners/kernels/kernel_machine.h"
#include "server/learners/kernels/kernel_solver.h"
#include "server/learners/model_scores.h"
#include "tests/support/random_table.h"

namespace forewarn {
namespace {

// Points that are uniform in the unit square. `label` may change their features.
Samples SquareSamples(int count, const std::function<int(double, double, v1::Sample&)>& label) {
  Samples samples = {std::vector<v1::Feature>(2), std::vector<v1::Sample>(count)};
  for (v1::Feature& feature : samples.features) feature.set_type(v1::FEATURE_TYPE_NUMERIC);
  Random random(1);
  for (v1::Sample& sample : samples.samples) {
    sample.add_numbers(random.Unit());
    sample.add_numbers(random.Unit());
    sample.set_label(std::to_string(label(sample.numbers(0), sample.numbers(1), sample)));
  }
  if (samples.samples[0].categories_size() > 0) {
    samples.features.emplace_back().set_type(v1::FEATURE_TYPE_NOMINAL);
  }
  return samples;
}

Samples DiscSamples(int count) {
  return SquareSamples(
      count, [](double x, double y, v1::Sample&) { return std::hypot(x - 0.5, y - 0.5) < 0.4; });
}

double TestError(const Halves& halves, std::span<const uint8_t> classes) {
  double errors = 0;
  for (size_t i = 0; i < classes.size(); ++i) {
    errors += classes[i] != halves.table.labels().codes()[halves.split.test[i]];
  }
  return errors / classes.size();
}

class ChallengerTest : public testing::TestWithParam<const char*> {
 protected:
  static double ErrorOn(const Samples& samples) {
    const Halves halves(samples);
    return TestError(halves, halves.Predict(GetParam()).classes);
  }
};

TEST_P(ChallengerTest, IsNoneOfTheTen) {
  EXPECT_EQ(FindLearner(GetParam())->role, LearnerRole::kChallenger);
  EXPECT_EQ(ClassicLearners().size(), 10);
}

TEST_P(ChallengerTest, LearnsACurvedBoundaryBetterFromMoreRows) {
  EXPECT_LT(ErrorOn(DiscSamples(200)), 0.2);
  EXPECT_LT(ErrorOn(DiscSamples(2000)), 0.05);
  EXPECT_LT(ErrorOn(DiscSamples(14'000)), 0.02);
}

TEST_P(ChallengerTest, LearnsHowACategoryOrItsAbsenceTurnsANumberAround) {
  EXPECT_LT(ErrorOn(SquareSamples(1000,
                                  [](double x, double y, v1::Sample& sample) {
                                    sample.add_categories(y < 0.3 ? "a" : y < 0.6 ? "b" : "");
                                    sample.set_numbers(1, 0);
                                    return (x < 0.5) == (y >= 0.3 && y < 0.6);
                                  })),
            0.06);
}

TEST_P(ChallengerTest, LearnsTheMostClasses) {
  EXPECT_LT(ErrorOn(SquareSamples(3000,
                                  [](double x, double y, v1::Sample& sample) {
                                    const int label = x * kMaxClasses;
                                    sample.add_categories(std::to_string(label % 32));
                                    sample.set_numbers(0, std::floor(label / 32.0) + y / 10);
                                    return label;
                                  })),
            0.1);
}

TEST_P(ChallengerTest, IsNotBlindedByOneWildReading) {
  Samples samples = DiscSamples(1000);
  samples.samples[0].set_numbers(0, 1e12);
  EXPECT_LT(ErrorOn(samples), 0.08);
}

TEST_P(ChallengerTest, GivesTheSameScoresUnderEveryInstructionSet) {
  static std::vector<std::vector<float>> expected;
  static const auto scores = [] {
    std::vector<std::vector<float>> all;
    for (const int count : {30, 301, 502, 603, 2 * static_cast<int>(kMostRegionRows) + 100}) {
      all.push_back(Halves(RandomSamples(count, count)).Predict(GetParam()).scores);
    }
    return all;
  };
  expected = scores();
  ForEachInstructionSet([] { EXPECT_TRUE(scores() == expected); });
}

INSTANTIATE_TEST_SUITE_P(Both, ChallengerTest, testing::Values("boosting", "kernel_machine"));

TEST(BoostingTest, LearnsFromANumberBeingMissing) {
  const Halves halves(SquareSamples(600, [](double x, double y, v1::Sample& sample) {
    if (y < 0.3) sample.set_numbers(0, std::nan(""));
    sample.set_numbers(1, 0);
    return y < 0.3 || x > 0.8;
  }));
  EXPECT_LT(TestError(halves, halves.Predict("boosting").classes), 0.02);
}

TEST(BoostingTest, StopsBeforeTheFirstTree) {
  std::stop_source source;
  source.request_stop();
  const Halves halves(DiscSamples(100));
  EXPECT_TRUE(TrainBoostedTrees(halves.fold, {0, true, source.get_token()}).trees.empty());
}

TEST(BoostingTest, BinsTrainingRowsAsItBinsNewOnes) {
  for (int seed = 0; seed < 12; ++seed) {
    const Halves halves(RandomSamples(seed, 1200));
    const std::span<const Row> rows = halves.fold.train();
    for (const uint32_t f : halves.fold.all_features()) {
      std::vector<uint8_t> chosen(rows.size());
      const FeatureBins bins = ChooseBins(halves.fold, f, chosen.data());
      const BinnedRows found({&bins, 1}, halves.fold.features().subspan(f, 1), rows);
      EXPECT_TRUE(std::equal(chosen.begin(), chosen.end(), found.of(0))) << "seed " << seed;
      EXPECT_LT(std::ranges::max(chosen), bins.count());
    }
  }
}

TEST(BoostingTest, ScoresAsAPlainWalkDownTheTrees) {
  for (int seed = 0; seed < 8; ++seed) {
    const Halves halves(RandomSamples(seed, 200));
    const BoostedTrees model = TrainBoostedTrees(halves.fold, {});
    const BinnedRows rows(model.bins, halves.fold.features(), halves.fold.test());
    std::vector<std::vector<double>> expected;
    for (size_t i = 0; i < rows.row_count(); ++i) {
      std::vector<double>& scores = expected.emplace_back(model.priors.begin(), model.priors.end());
      for (const BoostedTree& tree : model.trees) {
        size_t leaf = 0;
        for (size_t s = 0; s < tree.splits.size(); ++s) {
          const BinSplit& split = tree.splits[s];
          const uint8_t bin = rows.of(split.feature)[i];
          if (leaf == split.leaf && bin >= split.first_bin && bin <= split.last_bin) leaf = s + 1;
        }
        for (size_t c = 0; c < scores.size(); ++c) {
          scores[c] *= std::exp2(tree.values[leaf * model.quads_per_leaf() + c / 4][c % 4]);
        }
      }
    }
    ExpectScores(halves.Predict("boosting"), expected);
  }
}

// What the grower maximises, for rows whose second derivatives are 1.
double TreeWorth(std::span<const BinSplit> splits, const BinnedRows& rows,
                 const GradientSample& sample) {
  std::vector<uint8_t> leaves;
  FindLeaves(splits, rows, leaves);
  std::map<uint8_t, Quad> sums;
  for (const uint32_t row : sample.rows) sums[leaves[row]] += sample.derivatives[row];
  double worth = 0;
  for (const auto& [leaf, sum] : sums) {
    worth += (sum[0] * sum[0] + sum[1] * sum[1] + sum[2] * sum[2]) / (sum[3] + 1);
  }
  return worth;
}

TEST(BoostingTest, TakesTheBestSplitEachTime) {
  constexpr uint32_t kRows = 500;
  constexpr uint8_t kBins = 7;
  for (int seed = 0; seed < 6; ++seed) {
    Random random(seed);
    std::vector<FeatureView> views;
    BinnedRows rows(kRows, 6);
    for (const uint32_t last_start : {0, 1, 255, 0, 1, 255}) {
      const uint32_t feature = views.size();
      views.push_back({.feature = feature, .bin_count = kBins, .last_start = last_start});
      std::generate_n(rows.of(feature), kRows, [&] { return random.Below(kBins); });
    }
    GradientSample sample;
    const auto gradient = [&] { return static_cast<float>(random.Unit() - 0.5); };
    for (uint32_t row = 0; row < kRows; ++row) {
      sample.rows.push_back(row);
      sample.derivatives.push_back(Quad{gradient(), gradient(), gradient(), 1});
    }
    std::vector<BinSplit> splits = HistogramGrower().Grow(rows, sample, views, 5);
    ASSERT_EQ(splits.size(), 4);
    for (; !splits.empty(); splits.pop_back()) {
      const double worth = TreeWorth(splits, rows, sample);
      for (size_t leaf = 0; leaf < splits.size(); ++leaf) {
        for (const FeatureView& view : views) {
          for (uint8_t last = 0; last < kBins; ++last) {
            const uint8_t first = std::min<uint32_t>(last, view.last_start);
            splits.back() = {view.feature, static_cast<uint8_t>(leaf), first, last};
            EXPECT_LE(TreeWorth(splits, rows, sample), worth + 1e-4) << "seed " << seed;
          }
        }
      }
    }
  }
}

double PlainKernel(const KernelAxes& axes, const KernelPoints& points, size_t point,
                   const KernelPoints& others, size_t other) {
  double square = 0;
  for (size_t axis = 0; axis < axes.count; ++axis) {
    square += std::pow(points.coordinate(point, axis) - others.coordinate(other, axis), 2);
  }
  return std::exp2(-square / 2);
}

// Summing so many equal addends in one cell rounds far worse than summing them in many.
TEST(BoostingTest, RoundingNeverSplitsOnAFeatureThatWasNotOffered) {
  constexpr uint32_t kRows = 200'000;
  BinnedRows rows(kRows, 4);
  GradientSample sample;
  for (uint32_t row = 0; row < kRows; ++row) {
    rows.of(0)[row] = row % 200;
    sample.rows.push_back(row);
    sample.derivatives.push_back(Quad{0.3F, 0, 0, 0.1F});
  }
  const FeatureView views[] = {{0, 200}, {1, 200}, {2, 200}, {3, 200}};
  for (const BinSplit& split : HistogramGrower().Grow(rows, sample, std::span(views, 1), 8)) {
    EXPECT_EQ(split.feature, 0);
  }
}

TEST(KernelMachineTest, SolvesToItsTolerance) {
  for (int seed = 0; seed < 8; ++seed) {
    const Halves halves(RandomSamples(seed, 200));
    const KernelAxes axes = ChooseAxes(halves.fold);
    const KernelPoints points(axes, halves.fold.features(), halves.fold.train());
    const std::vector<uint8_t> labels = LabelsOf(halves.fold, halves.fold.train());
    const std::vector<float> priors = ClassShares(labels, halves.fold.class_count());
    Random random(seed);
    const std::vector<float> weights = KernelSolver().Solve(points, labels, priors, random, {});
    for (size_t i = 0; i < labels.size(); ++i) {
      std::vector<double> outputs(priors.begin(), priors.end());
      for (size_t j = 0; j < labels.size(); ++j) {
        const double kernel = PlainKernel(axes, points, i, points, j);
        for (size_t c = 0; c < priors.size(); ++c) {
          outputs[c] += weights[j * priors.size() + c] * kernel;
        }
      }
      for (size_t c = 0; c < priors.size(); ++c) {
        const double lack =
            labels[i] == c ? std::max(1 - outputs[c], 0.0) : std::min(-outputs[c], 0.0);
        EXPECT_NEAR(KernelSolver::kRidge * weights[i * priors.size() + c], lack,
                    1.2 * KernelSolver::kTolerance);
      }
    }
  }
}

TEST(KernelMachineTest, ScoresAsAPlainSumInTheRowsRegion) {
  for (int seed = 0; seed < 8; ++seed) {
    const Halves halves(RandomSamples(seed, 300));
    const Fold& fold = halves.fold;
    const KernelModel model = TrainKernelModel(fold, {}, /*most_region_rows=*/60);
    std::vector<std::vector<double>> expected;
    for (const Row row : fold.test()) {
      const KernelRegion* region = &model.root;
      while (!region->sides.empty()) {
        const float projection =
            Project(model.axes, fold.features(), {&row, 1}, region->direction)[0];
        region = &region->sides[projection > region->threshold];
      }
      const SupportVectors& machine = region->machine;
      const KernelPoints point(model.axes, fold.features(), {&row, 1});
      auto& scores = expected.emplace_back(machine.priors.begin(), machine.priors.end());
      for (size_t i = 0; i < machine.points.padded_count(); ++i) {
        const double kernel = PlainKernel(model.axes, machine.points, i, point, 0);
        for (size_t c = 0; c < scores.size(); ++c) {
          scores[c] += machine.weights[machine.WeightIndex(i, c)] * kernel;
        }
      }
      for (double& score : scores) score += std::hypot(score, 0.1 / scores.size());
    }
    ExpectScores(model.Predict(fold.test_rows(), {0, true, {}}), expected);
  }
}

// Checks each machine's size on the way.
size_t CountMachines(const KernelRegion& region, size_t most_rows) {
  EXPECT_LE(region.machine.points.padded_count(), PaddedToPanels(most_rows));
  if (region.sides.empty()) return 1;
  return CountMachines(region.sides[0], most_rows) + CountMachines(region.sides[1], most_rows);
}

TEST(KernelMachineTest, CutsLargeTablesIntoFewRegionsAtLittleLoss) {
  const Samples identical = SquareSamples(4000, [](double x, double, v1::Sample& sample) {
    sample.set_numbers(0, 1);
    sample.set_numbers(1, 1);
    return x < 0.2;
  });
  for (const Samples& samples : {DiscSamples(4000), identical}) {
    const Halves halves(samples);
    const KernelModel model = TrainKernelModel(halves.fold, {}, /*most_region_rows=*/300);
    // The first machine takes 300 of the 2,000 rows, and each further one 200 new ones.
    EXPECT_EQ(CountMachines(model.root, 300), 10);
    const Predictions predictions = model.Predict(halves.fold.test_rows(), {});
    EXPECT_LT(TestError(halves, predictions.classes),
              TestError(halves, halves.Predict("kernel_machine").classes) + 0.02);
  }
}

TEST(KernelMachineTest, KeepsTheAxesOfWideNominalTablesWithinTheirBound) {
  Samples samples = {std::vector<v1::Feature>(200), std::vector<v1::Sample>(200)};
  Random random(1);
  for (v1::Feature& feature : samples.features) {
    feature.set_type(v1::FEATURE_TYPE_NOMINAL);
    for (v1::Sample& sample : samples.samples) {
      sample.set_label("only");
      sample.add_categories(std::to_string(random.Below(20)));
    }
  }
  EXPECT_EQ(ChooseAxes(Halves(samples).fold).count, 1000);
  EXPECT_EQ(MostKernelAxes({.nominal_features = 200, .nominal_values = 4000}), 1000);
  EXPECT_EQ(MostKernelAxes({.numeric_features = 7, .nominal_features = 3, .nominal_values = 6}),
            16);
}

TEST(PanelMathTest, RaisesHalfToSixDigits) {
  ForEachInstructionSet([] {
    std::vector<float> exponents(1004);
    for (size_t i = 0; i < exponents.size(); ++i) exponents[i] = 0.173F * i - 100;
    std::vector<float> powers = exponents;
    RaiseHalfTo(powers.data(), powers.size());
    for (size_t i = 0; i < powers.size(); ++i) {
      EXPECT_NEAR(powers[i] * std::exp2(double{std::min(exponents[i], kMostHalvings)}), 1, 1e-6);
    }
  });
}

}  // namespace
}  // namespace forewarn
