#include "server/forecast/error_fit.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "server/forecast/error_model.h"
#include "server/forecast/linear_fit.h"
#include "server/forecast/verdict.h"

namespace forewarn {
namespace {

using Terms = std::vector<std::string>;

// The share of fitted campaigns that may ever get each kind of false verdict. The promise is 5%,
// and the rest is a margin for data sets unlike the fitted ones. Curves surprise by falling far
// more often than by stalling, so a false STOP gets the larger margin.
constexpr double kStopRisk = 0.025;
constexpr double kPromiseRisk = 0.035;

// Reweighting settles far sooner on a median than on a tail.
constexpr LinearFitOptions kSharedFit = {.quantile = 0.5, .rounds = 4, .ridge = 1e-4};
// One learner has a tenth of the rows, so its own terms stay close to the shared ones.
constexpr LinearFitOptions kOwnFit = {.quantile = 0.5, .rounds = 4, .ridge = 0.01};
constexpr LinearFitOptions kWidthFit = {.quantile = kConfidence, .rounds = 10, .ridge = 1e-4};

// One error to forecast, on the arcsine scale. From the first fit on, inputs.forecast is what a fit
// without the case's family gives.
struct Case {
  const Outcome* outcome = nullptr;
  Inputs inputs;
  double truth = 0;
};

struct Fitted {
  v1::Regression regression;
  std::vector<double> left_out;
};

Fitted Fit(const std::string& quantity, const Terms& terms, std::span<const Case> cases,
           const std::function<double(const Case&)>& target, const LinearFitOptions& options) {
  std::vector<Product> products;
  for (const std::string& term : terms) products.push_back(*Product::Parse(term));
  Observations rows;
  rows.term_count = terms.size();
  rows.terms.reserve(cases.size() * terms.size());
  for (const Case& row : cases) {
    for (const Product& product : products) rows.terms.push_back(product(row.inputs));
    rows.targets.push_back(target(row));
    // A step on the scale is worth sin(2 * angle) in points. The root of that keeps the forecasts'
    // misses small in points without neglecting low errors.
    const double worth = std::sqrt(std::sin(2 * std::clamp(row.inputs.error, 0.15, 0.8)));
    rows.weights.push_back(row.outcome->weight * (options.quantile == 0.5 ? worth : 1));
    rows.families.push_back(row.outcome->family);
  }
  LinearFit fit = FitLinear(rows, options);
  Fitted fitted = {MakeRegression(quantity, terms, fit.coefficients), std::move(fit.left_out)};
  fitted.regression.set_r_squared(fit.r_squared);
  return fitted;
}

// Fits what the cases' forecasts still miss, and moves them by it.
v1::Regression Refine(const std::string& quantity, const Terms& terms, std::span<Case> cases,
                      const LinearFitOptions& options) {
  const Fitted fitted = Fit(
      quantity, terms, cases, [](const Case& row) { return row.truth - row.inputs.forecast; },
      options);
  for (size_t i = 0; i < cases.size(); ++i) {
    cases[i].inputs = WithForecast(cases[i].inputs, cases[i].inputs.forecast + fitted.left_out[i]);
  }
  return fitted.regression;
}

// Adds the input that the regression corrects, so that the stored sum is the whole forecast.
v1::Regression StartingFrom(const std::string& input, v1::Regression regression) {
  v1::Term& term = *regression.add_terms();
  term.set_name(input);
  term.set_coefficient(1);
  return regression;
}

// The direction from a forecast to one of its bounds.
using Side = int;
constexpr Side kBelow = -1;
constexpr Side kAbove = 1;

// The factor on the widths with which the bound holds as often as it should on the chosen cases.
double CoveringFactor(std::span<const Case> cases, std::span<const double> widths, Side side,
                      double highest_truth) {
  std::vector<double> factors;
  std::vector<double> weights;
  for (size_t i = 0; i < cases.size(); ++i) {
    if (cases[i].truth > highest_truth) continue;
    factors.push_back(side * (cases[i].truth - cases[i].inputs.forecast) / widths[i]);
    weights.push_back(cases[i].outcome->weight);
  }
  return Quantile(factors, weights, kConfidence);
}

// The factor with which few enough campaigns, over all their checkpoints, ever have the bound on
// the wrong side of a target just past the truth.
double SafeFactor(std::span<const Case> cases, std::span<const double> widths, Side side) {
  std::map<const v1::Campaign*, double> needed;
  for (size_t i = 0; i < cases.size(); ++i) {
    const Outcome& outcome = *cases[i].outcome;
    if (!IsPublished(outcome) || MissingParts(*outcome.measurement) > 0) continue;
    const double target = Stabilize(outcome.best_error - side * kNearMiss);
    double& factor = needed[outcome.campaign];
    factor = std::max(factor, side * (target - cases[i].inputs.forecast) / widths[i]);
  }
  std::vector<double> factors;
  factors.reserve(needed.size());
  for (const auto& [campaign, factor] : needed) factors.push_back(factor);
  return Quantile(factors, std::vector<double>(factors.size(), 1),
                  1 - (side == kBelow ? kStopRisk : kPromiseRisk));
}

v1::Regression FitWidth(const std::string& quantity, const Terms& terms,
                        std::span<const Case> cases, Side side) {
  auto [regression, widths] = Fit(
      quantity + (side == kBelow ? kBelowSuffix : kAboveSuffix), terms, cases,
      [side](const Case& row) { return side * (row.truth - row.inputs.forecast); }, kWidthFit);
  for (double& width : widths) width = std::max(width, 1e-3);
  double factor = std::max(CoveringFactor(cases, widths, side, Stabilize(1)),
                           CoveringFactor(cases, widths, side, Stabilize(kLowError)));
  if (quantity == kBestError) factor = std::max(factor, SafeFactor(cases, widths, side));
  for (v1::Term& term : *regression.mutable_terms()) {
    term.set_coefficient(term.coefficient() * factor);
  }
  // A tail's regression is not meant to explain variance.
  regression.clear_r_squared();
  return regression;
}

// Returns the cases, each outcome's adjacent and in the learners' order.
std::vector<Case> FitFinalErrors(std::span<const Outcome* const> outcomes,
                                 v1::Calibration& calibration) {
  const auto& learners = outcomes.front()->measurement->learners();
  std::vector<Case> cases;
  cases.reserve(outcomes.size() * learners.size());
  for (const Outcome* outcome : outcomes) {
    const auto inputs = LearnerInputs(*outcome->measurement, outcome->planned_samples);
    for (size_t l = 0; l < inputs.size(); ++l) {
      cases.push_back(
          {outcome, WithForecast(inputs[l], inputs[l].error), Stabilize(outcome->final_errors[l])});
    }
  }
  Terms shared;
  for (const std::string input :
       {"bias", "variance", "fall", "overfit", "close_slope", "far_slope", "grain"}) {
    shared.insert(shared.end(), {"reach*" + input, "reach*trust*" + input});
  }
  *calibration.add_regressions() =
      StartingFrom("error", Refine(kFinalError, shared, cases, kSharedFit));

  const Terms own = {"reach",       "reach*noise",     "reach*error", "reach*variance",
                     "reach*fall",  "reach*lag",       "reach*lead",  "reach*far_slope",
                     "reach*grain", "reach*complexity"};
  std::vector<Case> own_cases(outcomes.size());
  for (int l = 0; l < learners.size(); ++l) {
    for (size_t i = 0; i < outcomes.size(); ++i) own_cases[i] = cases[i * learners.size() + l];
    v1::Regression& regression = *calibration.add_regressions();
    regression = Refine(kFinalError, own, own_cases, kOwnFit);
    regression.set_learner(learners[l].learner());
    for (size_t i = 0; i < outcomes.size(); ++i) cases[i * learners.size() + l] = own_cases[i];
  }
  *calibration.add_regressions() =
      FitWidth(kFinalError, {"noise", "reach", "reach*drop"}, cases, kBelow);
  *calibration.add_regressions() = FitWidth(kFinalError, {"noise", "reach*drop"}, cases, kAbove);
  return cases;
}

void FitBestError(std::span<const Case> learner_cases, v1::Calibration& calibration) {
  std::vector<Case> cases;
  while (!learner_cases.empty()) {
    const Outcome& outcome = *learner_cases.front().outcome;
    const auto own = learner_cases.first(outcome.final_errors.size());
    const auto lowest = [&](double Inputs::*input) {
      return std::ranges::min(own, {}, [&](const Case& row) { return row.inputs.*input; }).inputs;
    };
    cases.push_back({&outcome,
                     WithForecast(lowest(&Inputs::error), lowest(&Inputs::forecast).forecast),
                     Stabilize(outcome.best_error)});
    learner_cases = learner_cases.subspan(outcome.final_errors.size());
  }
  // The lowest of ten forecasts is flattered in proportion to their noise.
  *calibration.add_regressions() =
      StartingFrom("forecast", Refine(kBestError, {"noise"}, cases, kSharedFit));
  *calibration.add_regressions() =
      FitWidth(kBestError, {"noise", "reach*room*root_noise"}, cases, kBelow);
  *calibration.add_regressions() = FitWidth(kBestError, {"noise", "reach*drop"}, cases, kAbove);
}

void FitFamiliarRanges(std::span<const Outcome* const> outcomes, v1::Calibration& calibration) {
  const Terms terms = {"noise",     "error", "variance",    "fall",        "close_slope",
                       "far_slope", "grain", "log_classes", "log_features"};
  std::vector<Inputs> seen;
  for (const Outcome* outcome : outcomes) {
    if (outcome->planned_samples > outcome->measurement->sample_count()) continue;
    seen.push_back(LeadingInputs(*outcome->measurement));
  }
  std::vector<double> least;
  std::vector<double> most;
  for (const std::string& term : terms) {
    const auto input = FindInput(term);
    const auto extremes = std::ranges::minmax(seen, {}, input);
    least.push_back(extremes.min.*input);
    most.push_back(extremes.max.*input);
  }
  *calibration.add_regressions() = MakeRegression(kFamiliarLeast, terms, least);
  *calibration.add_regressions() = MakeRegression(kFamiliarMost, terms, most);
}

}  // namespace

void FitErrorModel(std::span<const Outcome* const> outcomes, v1::Calibration& calibration) {
  FitBestError(FitFinalErrors(outcomes, calibration), calibration);
  FitFamiliarRanges(outcomes, calibration);
}

}  // namespace forewarn
