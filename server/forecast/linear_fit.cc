#include "server/forecast/linear_fit.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace forewarn {
namespace {

// Smaller misses count by their square, so that no row gets an endless weight.
constexpr double kSmoothing = 0.01;

using Eigen::MatrixXd;
using Eigen::VectorXd;
// One observation per column.
using Design = Eigen::Map<const MatrixXd>;

// The normal equations of a run of rows. Only the lower triangle is filled.
struct Moments {
  MatrixXd gram;
  VectorXd right;
};

Moments Accumulate(const Design& design, const VectorXd& targets, const VectorXd& weights,
                   Eigen::Index first, Eigen::Index count) {
  const auto terms = design.middleCols(first, count);
  const MatrixXd weighted = terms * weights.segment(first, count).asDiagonal();
  Moments moments{MatrixXd::Zero(design.rows(), design.rows()),
                  weighted * targets.segment(first, count)};
  moments.gram.triangularView<Eigen::Lower>() = weighted * terms.transpose();
  return moments;
}

VectorXd Solve(Moments moments, double ridge) {
  // The constant settles a term that is 0 in every row.
  moments.gram.diagonal() = moments.gram.diagonal().array() * (1 + ridge) + 1e-12;
  return moments.gram.ldlt().solve(moments.right);
}

}  // namespace

LinearFit FitLinear(const Observations& observations, const LinearFitOptions& options) {
  const Eigen::Index rows = observations.targets.size();
  const Design design(observations.terms.data(), observations.term_count, rows);
  const VectorXd targets = VectorXd::Map(observations.targets.data(), rows);
  const VectorXd given = VectorXd::Map(observations.weights.data(), rows);

  VectorXd weights = given;
  Moments all = Accumulate(design, targets, weights, 0, rows);
  VectorXd coefficients = Solve(all, options.ridge);
  for (int round = 0; round < options.rounds; ++round) {
    const VectorXd misses = targets - design.transpose() * coefficients;
    weights = given.cwiseProduct(misses.unaryExpr([&](double miss) {
      return (miss > 0 ? options.quantile : 1 - options.quantile) /
             std::max(std::abs(miss), kSmoothing);
    }));
    all = Accumulate(design, targets, weights, 0, rows);
    coefficients = Solve(all, options.ridge);
  }

  LinearFit fit;
  fit.coefficients.assign(coefficients.begin(), coefficients.end());
  const double missed = given.dot((targets - design.transpose() * coefficients).cwiseAbs2());
  const double spread =
      given.dot((targets.array() - given.dot(targets) / given.sum()).square().matrix());
  fit.r_squared = spread > 0 ? 1 - missed / spread : 0;

  // Taking a family's rows out of the last round's equations costs next to nothing.
  fit.left_out.resize(rows);
  for (Eigen::Index first = 0, last = 0; first < rows; first = last) {
    while (last < rows && observations.families[last] == observations.families[first]) ++last;
    const Moments own = Accumulate(design, targets, weights, first, last - first);
    VectorXd::Map(&fit.left_out[first], last - first) =
        design.middleCols(first, last - first).transpose() *
        Solve({all.gram - own.gram, all.right - own.right}, options.ridge);
  }
  return fit;
}

double Quantile(std::span<const double> values, std::span<const double> weights, double share) {
  std::vector<std::pair<double, double>> sorted(values.size());
  for (size_t i = 0; i < values.size(); ++i) sorted[i] = {values[i], weights[i]};
  std::ranges::sort(sorted);
  double rest = share * std::accumulate(weights.begin(), weights.end(), 0.0);
  for (const auto& [value, weight] : sorted) {
    rest -= weight;
    if (rest <= 0) return value;
  }
  return sorted.empty() ? 0 : sorted.back().first;
}

}  // namespace forewarn
