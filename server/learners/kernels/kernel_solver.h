#pragma once

#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

#include "common/random.h"
#include "server/learners/kernels/kernel_points.h"

namespace forewarn {

// Trains a support vector machine with the squared hinge loss for each class against the rest, by
// dual coordinate descent (Hsieh et al. 2008) on one kernel matrix. Keeps only that buffer.
//
// A class's output is its prior plus the sum of the points' weights times their kernel. It should
// reach 1 at the class's own points and 0 at the others. At the solution, a point's weight times
// kRidge is what the output there lacks of that.
class KernelSolver {
 public:
  static constexpr float kRidge = 0.1F;
  // Training ends when no weight would move by this much.
  static constexpr float kTolerance = 0.03F;

  // Returns each class's weight, point after point.
  std::vector<float> Solve(const KernelPoints& points, std::span<const uint8_t> labels,
                           std::span<const float> priors, Random& random,
                           const std::stop_token& stop);

 private:
  void FillMatrix(const KernelPoints& points, const std::stop_token& stop);

  std::vector<uint16_t> matrix_;
};

}  // namespace forewarn
