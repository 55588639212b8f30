#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <stop_token>
#include <vector>

#include "server/learners/kernels/vector_coding.h"

namespace forewarn {

// Trains one linear soft-margin machine (hinge loss, C = 1, unpenalised intercept) by sequential
// minimal optimisation (Platt 1998), until the bounds on the intercept are no more than 0.002 apart
// (Keerthi et al. 2001).
//
// It keeps the weight vector rather than an error per example, and pairs examples in a shuffled
// order, so that a step's cost does not grow with the number of rows (as in Hsieh et al. 2008).
class MarginSolver {
 public:
  // Both lists hold vector numbers and must not be empty. The coding must outlive Output's use.
  void Train(const VectorCoding& coding, std::span<const uint32_t> negatives,
             std::span<const uint32_t> positives, const std::stop_token& stop);

  // Positive on the positives' side.
  double Output(size_t vector) const { return Project(vector) + intercept_; }

 private:
  // An example's "ideal" is the intercept that would put it exactly on its margin.
  struct Example {
    double headroom() const { return (sign > 0 ? 1 : 0) - weight; }
    double footroom() const { return weight + (sign > 0 ? 0 : 1); }
    // Rounding can leave a weight a hair short of its bound.
    bool can_rise() const { return headroom() > 1e-12; }
    bool can_fall() const { return footroom() > 1e-12; }
    bool is_free() const { return can_rise() && can_fall(); }

    uint32_t vector;
    float sign;
    // The sign times the Lagrange multiplier. These sum to 0.
    double weight;
  };

  // At the optimum, no example that can rise has a higher ideal than one that can fall.
  struct Extremes {
    float gap() const { return highest_riser - lowest_faller; }
    float middle() const { return (highest_riser + lowest_faller) / 2; }

    float highest_riser = -std::numeric_limits<float>::infinity();
    float lowest_faller = std::numeric_limits<float>::infinity();
    size_t riser = 0;
    size_t faller = 0;
  };

  float Project(size_t vector) const;
  float Ideal(const Example& example) const { return example.sign - Project(example.vector); }
  void Optimise(Example& riser, Example& faller, float gap);
  Extremes Sweep(float intercept, float leeway);

  const VectorCoding* coding_ = nullptr;
  std::vector<Example> examples_;
  // The examples from here on are at a bound and look likely to stay there.
  size_t active_count_ = 0;
  std::vector<float> dense_weights_;
  std::vector<float> indicator_weights_;
  double intercept_ = 0;
};

}  // namespace forewarn
