#include "server/forecast/error_fit.h"

#include <algorithm>
#include <string>
#include <vector>

#include "server/forecast/error_model.h"
#include "server/forecast/linear_fit.h"

namespace forewarn {
namespace {

using Terms = std::vector<std::string>;

struct Case {
  const Outcome* outcome = nullptr;
  Inputs inputs;
  double truth = 0;
};

template <typename Target>
LinearFit Fit(const std::string& quantity, const Terms& terms, std::span<const Case> cases,
              Target target, double quantile, v1::Calibration& calibration) {
  std::vector<Product> products;
  for (const std::string& term : terms) products.push_back(*Product::Parse(term));
  Observations rows;
  rows.term_count = terms.size();
  for (const Case& row : cases) {
    for (const Product& product : products) rows.terms.push_back(product(row.inputs));
    rows.targets.push_back(target(row));
    rows.weights.push_back(row.outcome->weight);
    rows.families.push_back(row.outcome->family);
  }
  LinearFitOptions options;
  options.quantile = quantile;
  LinearFit fit = FitLinear(rows, options);
  v1::Regression& regression = *calibration.add_regressions();
  regression = MakeRegression(quantity, terms, fit.coefficients);
  regression.set_r_squared(fit.r_squared);
  return fit;
}

// Leaves each case's left-out forecast in its inputs.
void FitWithBounds(const std::string& quantity, const Terms& terms, std::vector<Case>& cases,
                   double confidence, v1::Calibration& calibration) {
  const LinearFit fit = Fit(
      quantity, terms, cases, [](const Case& row) { return row.truth; }, 0.5, calibration);
  for (size_t i = 0; i < cases.size(); ++i) {
    cases[i].inputs = WithForecast(cases[i].inputs, fit.left_out[i]);
  }
  const Terms widths = {"noise", "reach", "drop"};
  Fit(
      quantity + kBelowSuffix, widths, cases,
      [](const Case& row) { return row.inputs.forecast - row.truth; }, confidence, calibration);
  Fit(
      quantity + kAboveSuffix, widths, cases,
      [](const Case& row) { return row.truth - row.inputs.forecast; }, confidence, calibration);
}

}  // namespace

void FitErrorModel(std::span<const Outcome* const> outcomes, v1::Calibration& calibration) {
  std::vector<Case> cases;
  for (const Outcome* outcome : outcomes) {
    const auto inputs = LearnerInputs(*outcome->measurement, outcome->planned_samples);
    for (size_t l = 0; l < inputs.size(); ++l) {
      cases.push_back({outcome, inputs[l], Stabilize(outcome->final_errors[l])});
    }
  }
  FitWithBounds(kFinalError, {"error", "noise", "reach*bias", "reach*variance", "reach*lag"}, cases,
                kConfidence, calibration);
  std::vector<Case> best;
  auto first = cases.begin();
  for (const Outcome* outcome : outcomes) {
    const auto last = first + outcome->final_errors.size();
    best.push_back(*std::ranges::min_element(first, last, {},
                                             [](const Case& row) { return row.inputs.forecast; }));
    best.back().truth = Stabilize(outcome->best_error);
    first = last;
  }
  FitWithBounds(kBestError, {"forecast", "noise"}, best, 0.98, calibration);
}

}  // namespace forewarn
