#include "server/calibration/term_selection.h"

#include <Eigen/Core>
#include <limits>
#include <numeric>

#include "server/calibration/normal_equations.h"

namespace forewarn {
namespace {

using Eigen::all;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

Observations KeepTerms(const Observations& candidates, const std::vector<int>& terms) {
  Observations kept = {
      std::ssize(terms), {}, candidates.targets, candidates.weights, candidates.families};
  kept.terms.resize(terms.size() * candidates.targets.size());
  MatrixXd::Map(kept.terms.data(), terms.size(), kept.targets.size()) =
      DesignOf(candidates)(terms, all);
  return kept;
}

// What some rows add to the normal equations of the chosen terms and any one candidate.
struct Products {
  // A row for each chosen term, and a column for each candidate.
  MatrixXd with_chosen;
  VectorXd with_itself;
  VectorXd with_target;

  NormalEquations Equations(const std::vector<int>& chosen, Index candidate) const {
    const Index last = std::ssize(chosen);
    NormalEquations equations = {MatrixXd(last + 1, last + 1), VectorXd(last + 1)};
    equations.gram.topLeftCorner(last, last) = with_chosen(all, chosen);
    equations.gram.row(last).head(last) = with_chosen.col(candidate);
    equations.gram.col(last).head(last) = with_chosen.col(candidate);
    equations.gram(last, last) = with_itself[candidate];
    equations.right.head(last) = with_target(chosen);
    equations.right[last] = with_target[candidate];
    return equations;
  }
};

// Each candidate's left-out loss when it joins the chosen terms. Keeping the row weights of the fit
// so far makes each a single least-squares step, and lets all of them share two passes over the
// rows.
VectorXd TryEach(const Observations& candidates, const Observations& kept,
                 const std::vector<int>& chosen, const std::vector<double>& row_weights,
                 const LinearFitOptions& fit_options, bool positive) {
  const Design design = DesignOf(candidates);
  const Index count = candidates.term_count;
  const Index last = std::ssize(chosen);
  const std::vector<Run> families = FamilyRuns(candidates);
  std::vector<Products> own;
  Products total = {MatrixXd::Zero(last, count), VectorXd::Zero(count), VectorXd::Zero(count)};
  for (const Run& family : families) {
    const MatrixXd weighted = family.Of(design) * family.Of(row_weights).asDiagonal();
    own.push_back({family.Of(DesignOf(kept)) * weighted.transpose(),
                   weighted.cwiseProduct(family.Of(design)).rowwise().sum(),
                   weighted * family.Of(candidates.targets)});
    total.with_chosen += own.back().with_chosen;
    total.with_itself += own.back().with_itself;
    total.with_target += own.back().with_target;
  }

  VectorXd losses = VectorXd::Zero(count);
  MatrixXd coefficients(count, last + 1);
  for (size_t f = 0; f < families.size(); ++f) {
    const Run& family = families[f];
    const Products others = {total.with_chosen - own[f].with_chosen,
                             total.with_itself - own[f].with_itself,
                             total.with_target - own[f].with_target};
    for (Index c = 0; c < count; ++c) {
      coefficients.row(c) = others.Equations(chosen, c).Solve(fit_options.ridge);
    }
    MatrixXd misses = -coefficients.leftCols(last) * family.Of(DesignOf(kept));
    misses -= coefficients.col(last).asDiagonal() * family.Of(design);
    misses.rowwise() += family.Of(candidates.targets).transpose();
    losses += QuantileLoss(misses, fit_options.quantile) * family.Of(candidates.weights);
  }

  constexpr double kRefused = std::numeric_limits<double>::infinity();
  losses(chosen).setConstant(kRefused);
  for (Index c = 0; positive && c < count; ++c) {
    if (total.Equations(chosen, c).Solve(fit_options.ridge).minCoeff() < 0) losses[c] = kRefused;
  }
  return losses;
}

}  // namespace

std::vector<int> SelectTerms(const Observations& candidates, const LinearFitOptions& fit_options,
                             const SelectionOptions& options) {
  std::vector<int> chosen(options.required_terms);
  std::iota(chosen.begin(), chosen.end(), 0);
  while (std::ssize(chosen) < options.most_terms) {
    const Observations kept = KeepTerms(candidates, chosen);
    const LinearFit fit = FitLinear(kept, fit_options);
    Index best = 0;
    const double loss =
        TryEach(candidates, kept, chosen, fit.last_weights, fit_options, options.positive)
            .minCoeff(&best);
    if (loss >= fit.left_out_loss * (1 - options.least_gain)) break;
    chosen.push_back(best);
  }
  return chosen;
}

}  // namespace forewarn
