#include "server/calibration/linear_fit.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "server/calibration/normal_equations.h"

namespace forewarn {
namespace {

// Smaller misses count by their square, so that no row gets an endless weight.
constexpr double kSmoothing = 0.01;

using Eigen::MatrixXd;
using Eigen::VectorXd;

NormalEquations Accumulate(const Observations& observations, const std::vector<double>& weights,
                           const Run& run) {
  const Design terms = run.Of(DesignOf(observations));
  const MatrixXd weighted = terms * run.Of(weights).asDiagonal();
  NormalEquations equations = {MatrixXd::Zero(terms.rows(), terms.rows()),
                               weighted * run.Of(observations.targets)};
  equations.gram.triangularView<Eigen::Lower>() = weighted * terms.transpose();
  return equations;
}

}  // namespace

LinearFit FitLinear(const Observations& observations, const LinearFitOptions& options) {
  const Run all = {0, std::ssize(observations.targets)};
  const Design design = DesignOf(observations);
  const auto targets = all.Of(observations.targets);
  const auto given = all.Of(observations.weights);
  const std::vector<Run> families = FamilyRuns(observations);

  LinearFit fit;
  fit.last_weights = observations.weights;
  std::vector<NormalEquations> own(families.size());
  NormalEquations total;
  VectorXd coefficients;
  VectorXd misses;
  for (int round = 0;; ++round) {
    total = {MatrixXd::Zero(design.rows(), design.rows()), VectorXd::Zero(design.rows())};
    for (size_t f = 0; f < families.size(); ++f) {
      own[f] = Accumulate(observations, fit.last_weights, families[f]);
      total.gram += own[f].gram;
      total.right += own[f].right;
    }
    coefficients = total.Solve(options.ridge);
    misses = targets - design.transpose() * coefficients;
    if (round == options.rounds) break;
    for (Eigen::Index row = 0; row < all.count; ++row) {
      fit.last_weights[row] = given[row] *
                              (misses[row] > 0 ? options.quantile : 1 - options.quantile) /
                              std::max(std::abs(misses[row]), kSmoothing);
    }
  }
  fit.coefficients.assign(coefficients.begin(), coefficients.end());
  const double spread =
      given.dot((targets.array() - given.dot(targets) / given.sum()).square().matrix());
  fit.r_squared = spread > 0 ? 1 - given.dot(misses.cwiseAbs2()) / spread : 0;

  // Taking a family's rows out of the last round's equations costs next to nothing.
  fit.left_out.resize(all.count);
  for (size_t f = 0; f < families.size(); ++f) {
    const NormalEquations others = {total.gram - own[f].gram, total.right - own[f].right};
    VectorXd::Map(&fit.left_out[families[f].first], families[f].count) =
        families[f].Of(design).transpose() * others.Solve(options.ridge);
  }
  fit.left_out_loss =
      given.dot(QuantileLoss(targets - all.Of(fit.left_out), options.quantile).col(0));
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
