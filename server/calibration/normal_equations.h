#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <vector>

#include "server/calibration/linear_fit.h"

// The algebra that fitting a regression and selecting its terms share.
namespace forewarn {

// One observation per column.
using Design = Eigen::Map<const Eigen::MatrixXd>;

inline Design DesignOf(const Observations& observations) {
  return {observations.terms.data(), observations.term_count, std::ssize(observations.targets)};
}

// Adjacent observations.
struct Run {
  Eigen::Index first = 0;
  Eigen::Index count = 0;

  Design Of(const Design& design) const {
    return {design.data() + first * design.rows(), design.rows(), count};
  }
  Eigen::Map<const Eigen::VectorXd> Of(const std::vector<double>& values) const {
    return {values.data() + first, count};
  }
};

inline std::vector<Run> FamilyRuns(const Observations& observations) {
  std::vector<Run> runs;
  for (Eigen::Index row = 0; row < std::ssize(observations.families); ++row) {
    if (row == 0 || observations.families[row] != observations.families[row - 1]) {
      runs.push_back({row, 0});
    }
    ++runs.back().count;
  }
  return runs;
}

struct NormalEquations {
  // Only the lower triangle is read.
  Eigen::MatrixXd gram;
  Eigen::VectorXd right;

  Eigen::VectorXd Solve(double ridge) const {
    Eigen::MatrixXd pulled = gram;
    // The constant settles a term that is 0 in every row.
    pulled.diagonal() = gram.diagonal().array() * (1 + ridge) + 1e-12;
    return pulled.ldlt().solve(right);
  }
};

// What quantile regression minimises, for each of the misses.
inline Eigen::MatrixXd QuantileLoss(const Eigen::MatrixXd& misses, double quantile) {
  return (quantile * misses).cwiseMax((quantile - 1) * misses);
}

}  // namespace forewarn
