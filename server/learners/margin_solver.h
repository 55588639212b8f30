#pragma once

#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

#include "server/learners/vector_coding.h"

namespace forewarn {

// Trains one linear soft-margin machine: hinge loss, C = 1 and an unpenalised intercept. That is
// the problem SMO solves (Platt 1998), and it ends on the same test, intercept bounds no more than
// 0.002 apart (Keerthi et al. 2001). The method is dual coordinate descent (Hsieh et al. 2008),
// whose steps do not grow with the number of rows, with the intercept as the multiplier of an
// augmented Lagrangian.
class MarginSolver {
 public:
  // Both lists hold vector numbers and must not be empty. The coding must outlive Output's use.
  void Train(const VectorCoding& coding, std::span<const uint32_t> negatives,
             std::span<const uint32_t> positives, const std::stop_token& stop);

  // Positive on the positives' side.
  double Output(size_t vector) const;

 private:
  struct Example {
    uint32_t vector;
    // Where its centred dense part starts.
    uint32_t slot;
    float sign;
    float alpha;
    float inverse_curvature;
  };

  // The intercepts that would make each example optimal should all fit between these.
  struct InterceptBounds {
    float lowest;
    float highest;
  };

  void Prepare(std::span<const uint32_t> negatives, std::span<const uint32_t> positives);
  float Project(const float* dense, size_t vector) const;
  InterceptBounds Sweep(const InterceptBounds& previous);

  const VectorCoding* coding_ = nullptr;
  std::vector<Example> examples_;
  // The examples from here on are at a bound and look likely to stay there.
  size_t active_count_ = 0;
  std::vector<float> center_;
  std::vector<float> centered_;
  std::vector<float> dense_weights_;
  std::vector<float> indicator_weights_;
  float penalty_ = 0;
  // The sum of sign * alpha, which must end at 0.
  double imbalance_ = 0;
  double intercept_ = 0;
};

}  // namespace forewarn
