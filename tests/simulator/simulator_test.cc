#include "client/simulator/simulator.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>
#include <string>
#include <vector>

#include "client/simulator/features.h"
#include "client/simulator/flaws.h"
#include "client/simulator/image.h"
#include "gtest/gtest.h"

namespace forewarn {
namespace {

Flaw Spot(double x, double y, double diameter, double contrast) {
  return {.x = x, .y = y, .length = diameter, .width = diameter, .contrast = contrast};
}

std::map<std::string, double> FeaturesOf(const std::vector<Flaw>& flaws) {
  Random random(1);
  const std::vector<double> values = MeasureFeatures(Render(flaws, random));
  std::map<std::string, double> features;
  for (const std::string& name : FeatureNames()) features.emplace(name, values[features.size()]);
  return features;
}

double BadShare(const Simulation& simulation) {
  return std::ranges::count(simulation.samples, "bad",
                            [](const v1::Sample& sample) { return sample.label(); }) /
         static_cast<double>(simulation.samples.size());
}

TEST(FeaturesTest, RecoverTheFlawsFromThePixels) {
  const Flaw scratch = {90, 100, 40, 3, std::numbers::pi / 6, 100};
  const auto features = FeaturesOf({Spot(30, 20, 20, 60), Spot(60, 61, 8, 200), scratch});
  EXPECT_EQ(features.at("count_objects"), 3);
  EXPECT_NEAR(features.at("size_max_area"), std::numbers::pi * 100, 12);
  EXPECT_NEAR(features.at("position_x_of_largest"), 30, 0.3);
  EXPECT_NEAR(features.at("position_y_of_largest"), 20, 0.3);
  EXPECT_NEAR(features.at("position_to_border_of_largest"), 10, 1);
  EXPECT_NEAR(features.at("contrast_peak_of_starkest"), 215, 2);
  EXPECT_NEAR(features.at("position_nearest_centre"), 5, 0.3);
  EXPECT_NEAR(features.at("position_closest_pair"), std::hypot(30, 39), 1);
  EXPECT_NEAR(features.at("size_max_length"), 40, 6);
  EXPECT_NEAR(FeaturesOf({scratch}).at("shape_angle_of_largest"), 30, 1);
}

TEST(FeaturesTest, OverlappingFlawsAreOneObject) {
  EXPECT_EQ(FeaturesOf({Spot(60, 60, 10, 150), Spot(66, 60, 10, 150)}).at("count_objects"), 1);
}

TEST(FeaturesTest, ObjectsDoNotWrapAroundTheBorder) {
  EXPECT_EQ(FeaturesOf({Spot(0, 60, 10, 150), Spot(127, 60, 10, 150)}).at("count_objects"), 2);
}

TEST(FeaturesTest, AFlawlessPartHasNoObjectsAndFiniteFeatures) {
  const auto features = FeaturesOf({});
  EXPECT_EQ(features.size(), kAllFeatureCount);
  EXPECT_EQ(features.at("count_objects"), 0);
  for (const auto& [name, value] : features) EXPECT_TRUE(std::isfinite(value)) << name;
}

TEST(RulesTest, EachSetJudgesDifferently) {
  const auto rejecting_sets = [](const std::vector<Flaw>& flaws) {
    std::string sets;
    for (int set = 1; set <= kRuleSetCount; ++set) {
      if (IsBad(flaws, set)) sets += std::to_string(set);
    }
    return sets;
  };
  EXPECT_EQ(rejecting_sets({Spot(30, 30, 4, 100)}), "");
  EXPECT_EQ(rejecting_sets({Spot(30, 30, 15, 100)}), "1");
  EXPECT_EQ(rejecting_sets({Spot(30, 30, 8, 200)}), "2");
  EXPECT_EQ(rejecting_sets({Spot(64, 64, 4, 150)}), "34");
  EXPECT_EQ(rejecting_sets({{30, 30, 40, 2, 0, 100}}), "34");
  EXPECT_EQ(rejecting_sets({Spot(30, 30, 22, 50)}), "123");
  EXPECT_EQ(rejecting_sets({Spot(20, 20, 4, 100), Spot(30, 20, 4, 100), Spot(20, 30, 4, 100)}),
            "4");
}

TEST(SimulateTest, LabelsAreRoughlyBalanced) {
  for (int set = 1; set <= kRuleSetCount; ++set) {
    SimulationOptions options;
    options.sample_count = 4000;
    options.rule_set = set;
    EXPECT_NEAR(BadShare(Simulate(options).value()), 0.475, 0.075) << set;
  }
}

TEST(SimulateTest, ALongerAndWiderRunExtendsAShorterOne) {
  SimulationOptions options;
  options.sample_count = 50;
  const Simulation small = Simulate(options).value();
  options.sample_count = 80;
  options.feature_count = 74;
  const Simulation large = Simulate(options).value();
  ASSERT_EQ(small.features.size(), 17);
  ASSERT_EQ(large.features.size(), 74);
  std::set<std::string> ids;
  for (size_t i = 0; i < small.samples.size(); ++i) {
    v1::Sample narrowed = large.samples[i];
    narrowed.mutable_numbers()->Truncate(17);
    EXPECT_EQ(narrowed.DebugString(), small.samples[i].DebugString());
    EXPECT_TRUE(ids.insert(narrowed.id()).second);
  }
  options.seed = 1;
  EXPECT_NE(Simulate(options)->samples[0].numbers(2), large.samples[0].numbers(2));
}

TEST(SimulateTest, NoiseFlipsHalfOfTheLabelsThatItTouches) {
  SimulationOptions options;
  options.sample_count = 3000;
  const Simulation careful = Simulate(options).value();
  for (const double noise : {0.2, 1.0}) {
    options.operator_noise = noise;
    const Simulation noisy = Simulate(options).value();
    double flipped = 0;
    for (int i = 0; i < options.sample_count; ++i) {
      ASSERT_EQ(noisy.samples[i].numbers(2), careful.samples[i].numbers(2));
      flipped += noisy.samples[i].label() != careful.samples[i].label();
    }
    EXPECT_NEAR(flipped / options.sample_count, noise / 2, 0.03);
  }
}

TEST(SimulateTest, WithholdsFamiliesAndSingleFeatures) {
  SimulationOptions options;
  options.sample_count = 1;
  const Simulation whole = Simulate(options).value();
  options.withheld = {"size", "count_objects"};
  const Simulation reduced = Simulate(options).value();
  ASSERT_EQ(reduced.features.size(), 12);
  EXPECT_EQ(reduced.features[1].name(), "contrast_peak");
  EXPECT_EQ(reduced.samples[0].numbers(1), whole.samples[0].numbers(6));
}

TEST(SimulateTest, RefusesBadOptions) {
  const auto refusal = [](void (*change)(SimulationOptions&)) {
    SimulationOptions options;
    change(options);
    const absl::Status status = Simulate(options).status();
    return std::string{status.message()};
  };
  EXPECT_EQ(refusal([](auto& o) { o.sample_count = 0; }), "simulate from 1 to 1000000 samples");
  EXPECT_EQ(refusal([](auto& o) { o.rule_set = 5; }), "the rule sets are 1 to 4");
  EXPECT_EQ(refusal([](auto& o) { o.feature_count = 20; }), "choose 17 or 74 features");
  EXPECT_EQ(refusal([](auto& o) { o.operator_noise = std::nan(""); }),
            "operator noise is a share from 0 to 1");
  EXPECT_TRUE(refusal([](auto& o) { o.withheld = {"colour"}; }).starts_with("cannot withhold"));
  EXPECT_EQ(refusal([](auto& o) {
              o.withheld = {"size", "contrast", "shape", "position", "count"};
            }),
            "every feature is withheld; keep at least one");
}

}  // namespace
}  // namespace forewarn
