#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/sample.pb.h"

// Artificial surface inspection after Smith and Tahir (2007), who give the outline but no details.
// A part has random flaws. Rules on those flaws make it "good" or "bad"; its features are measured
// from the pixels of a 128 x 128 contrast image, so they reveal the flaws only imperfectly.
namespace forewarn {

struct SimulationOptions {
  int sample_count = 1000;
  // From 1, the simplest, to 4.
  int rule_set = 1;
  // 17 describe the whole image; 74 add the objects found in it.
  int feature_count = 17;
  // The share of parts that the operator labels by tossing a coin; 1 gives random labels.
  double operator_noise = 0;
  // Features to leave out, each by its name or by a family: "size", "contrast", "shape",
  // "position" or "count".
  std::vector<std::string> withheld;
  // A part depends only on the seed, the rule set and its position, so a longer run extends a
  // shorter one, and both feature vectors describe the same parts.
  uint64_t seed = 0;
};

struct Simulation {
  // All numeric.
  std::vector<v1::Feature> features;
  // Each has an ID, a label and a value for each feature.
  std::vector<v1::Sample> samples;
};

// Fails on options out of range, naming the choices.
absl::StatusOr<Simulation> Simulate(const SimulationOptions& options);

}  // namespace forewarn
