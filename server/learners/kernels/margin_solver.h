#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <stop_token>
#include <vector>

#include "server/learners/kernels/greedy_smo.h"
#include "server/learners/kernels/vector_coding.h"

namespace forewarn {

// One linear machine.
struct Hyperplane {
  float Project(const VectorCoding& coding, size_t vector) const;

  // Positive on the positives' side.
  double Output(const VectorCoding& coding, size_t vector) const {
    return Project(coding, vector) + intercept;
  }

  std::vector<float> dense_weights;
  std::vector<float> indicator_weights;
  double intercept = 0;
};

// Trains one linear soft-margin machine (hinge loss, C = 1, unpenalised intercept) by sequential
// minimal optimisation, or SMO (Platt 1998), until the bounds on the intercept are no more than
// 0.002 apart (Keerthi et al. 2001).
//
// It keeps the weight vector rather than an error per example, and pairs examples in a shuffled
// order, so that a step's cost does not grow with the number of rows (as in Hsieh et al. 2008).
// With few examples it starts from GreedySmo's answer, which seldom leaves anything to do.
//
// Glossary:
//   implied intercept  The intercept that would put an example exactly on its margin.
//   up, down           An example whose weight can still rise, and one whose weight can fall.
//   free               An example whose weight is at neither bound.
//   shrinking          Leaving out of the sweeps the examples that look set to stay at a bound.
class MarginSolver {
 public:
  // Both lists hold vector numbers and must not be empty. The result lasts until the next call.
  const Hyperplane& Train(const VectorCoding& coding, std::span<const uint32_t> negatives,
                          std::span<const uint32_t> positives, const std::stop_token& stop);

 private:
  struct Example {
    double room_up() const { return (sign > 0 ? 1 : 0) - weight; }
    double room_down() const { return weight + (sign > 0 ? 0 : 1); }
    // Rounding can leave a weight just short of its bound.
    bool can_go_up() const { return room_up() > 1e-12; }
    bool can_go_down() const { return room_down() > 1e-12; }
    bool is_free() const { return can_go_up() && can_go_down(); }

    uint32_t vector;
    float sign;
    // The sign times the Lagrange multiplier. These sum to 0.
    double weight;
  };

  // The two examples that most violate the optimality condition, which is that no example that can
  // go up has a higher implied intercept than one that can go down.
  struct ViolatingPair {
    float gap() const { return highest_up - lowest_down; }
    float middle() const { return (highest_up + lowest_down) / 2; }

    float highest_up = -std::numeric_limits<float>::infinity();
    float lowest_down = std::numeric_limits<float>::infinity();
    size_t up = 0;
    size_t down = 0;
  };

  float ImpliedIntercept(const Example& example) const {
    return example.sign - plane_.Project(*coding_, example.vector);
  }
  void Optimise(Example& up, Example& down, float gap);
  ViolatingPair Sweep(float intercept, float shrink_margin, float least_gap);
  void StartFrom(std::span<const double> weights);

  const VectorCoding* coding_ = nullptr;
  GreedySmo greedy_;
  std::vector<Example> examples_;
  // The examples from this index on have been shrunk.
  size_t active_count_ = 0;
  Hyperplane plane_;
};

}  // namespace forewarn
