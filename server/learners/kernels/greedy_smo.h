#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/kernels/vector_coding.h"

namespace forewarn {

// Solves MarginSolver's problem for few examples, always stepping on the pair that promises most
// (Fan, Chen and Lin 2005). That takes far fewer steps than pairing at random, but each step visits
// every example, and the distances between examples are kept. margin_solver.h defines the terms.
//
// No operation is fused or reordered, so the width of the vectors never changes a result.
class GreedySmo {
 public:
  // Beyond this it gains little, and the distances outgrow the processor's cache.
  static constexpr size_t kMaxExamples = 640;

  // One coordinate of a panel of consecutive examples.
  static constexpr size_t kPanelSize = 64;
  struct alignas(64) PanelAxis : std::array<float, kPanelSize> {};

  // Returns the weights of the negatives and then of the positives, which last until the next call.
  // They always meet the constraints, but the caller must check that they are optimal: rounding
  // errors add up, and the number of steps is limited.
  std::span<const double> Solve(const VectorCoding& coding, std::span<const uint32_t> negatives,
                                std::span<const uint32_t> positives, float tolerance);

 private:
  void CopyAxes(const VectorCoding& coding, std::span<const uint32_t> vectors, size_t first);
  const float* Distances(size_t example);
  void SetWeight(size_t example, double weight);
  double lower_bound(size_t example) const { return example < negative_count_ ? -1 : 0; }

  size_t negative_count_ = 0;
  size_t dense_size_ = 0;
  // The length of each array of floats by example, a multiple of VectorCoding::kPadding.
  size_t padded_count_ = 0;
  size_t axis_count_ = 0;
  // Panel by panel, the examples' dense coordinates and then their set indicators.
  std::vector<PanelAxis> axes_;
  std::vector<double> weights_;
  // The implied intercepts, all off by the same amount.
  std::vector<float> implied_;
  // 0 if the example can go that way, and otherwise infinity.
  std::vector<float> up_barriers_;
  std::vector<float> down_barriers_;
  // An example's squared distances to all others are computed on first use. `distance_starts_`
  // says where in `distances_` they are.
  std::vector<float> distances_;
  std::vector<uint32_t> distance_starts_;
  size_t computed_count_ = 0;
};

}  // namespace forewarn
