#include "server/calibration/cases.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "server/forecast/formula.h"

namespace forewarn {
namespace {

// Adjacent checkpoints and plans say much the same, so choosing terms reads only some of the cases.
// The stride has no factor in common with the number of learners.
constexpr size_t kManyCases = 50000;
constexpr size_t kStrideAmongMany = 7;

Observations Observe(const Problem& problem, const Terms& terms, size_t stride) {
  std::vector<Product> products;
  for (const std::string& term : terms) products.push_back(*Product::Parse(term));
  Observations rows;
  rows.term_count = std::ssize(terms);
  rows.terms.reserve((problem.cases.size() / stride + 1) * terms.size());
  for (size_t i = 0; i < problem.cases.size(); i += stride) {
    const Case& row = problem.cases[i];
    for (const Product& product : products) rows.terms.push_back(product(row.inputs));
    rows.targets.push_back(problem.sign * row.miss());
    // The rate changes by sin(2 * angle) for each step of the angle. Weighting by the root of that
    // is a compromise between small misses in points and on the arcsine scale.
    const double worth = std::sqrt(std::sin(2 * std::clamp(row.inputs.error(), 0.15, 0.8)));
    rows.weights.push_back(row.outcome->weight * (problem.options.quantile == 0.5 ? worth : 1));
    rows.families.push_back(row.outcome->family);
  }
  return rows;
}

}  // namespace

std::vector<Case> BestCases(std::span<const Case> cases) {
  std::vector<Case> best;
  for (const Case& row : cases) {
    if (best.empty() || best.back().outcome != row.outcome) best.push_back(row);
    if (row.inputs.forecast() < best.back().inputs.forecast()) best.back() = row;
    best.back().truth = Stabilize(row.outcome->best_error);
  }
  return best;
}

Terms Times(const std::string& factor, const Terms& inputs) {
  Terms products;
  for (const std::string& input : inputs) products.push_back(absl::StrCat(factor, "*", input));
  return products;
}

Terms ChooseTerms(const Problem& problem, const Terms& candidates,
                  const SelectionOptions& options) {
  const size_t stride = problem.cases.size() > kManyCases ? kStrideAmongMany : 1;
  Terms chosen;
  for (const int index :
       SelectTerms(Observe(problem, candidates, stride), problem.options, options)) {
    chosen.push_back(candidates[index]);
  }
  return chosen;
}

v1::Regression Scaled(v1::Regression regression, double factor, const std::string& input) {
  for (v1::Term& term : *regression.mutable_terms()) {
    if (!input.empty()) term.set_name(absl::StrCat(input, "*", term.name()));
    term.set_coefficient(term.coefficient() * factor);
  }
  return regression;
}

Fitted FitTerms(const Problem& problem, const std::string& quantity, const Terms& terms) {
  Fitted fitted;
  fitted.fit = FitLinear(Observe(problem, terms, 1), problem.options);
  fitted.regression = MakeRegression(quantity, terms, fitted.fit.coefficients);
  fitted.regression.set_r_squared(fitted.fit.r_squared);
  return fitted;
}

}  // namespace forewarn
