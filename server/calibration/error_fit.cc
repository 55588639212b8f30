#include "server/calibration/error_fit.h"

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "server/calibration/cases.h"
#include "server/calibration/width_fit.h"
#include "server/forecast/error_model.h"
#include "server/learners/learner.h"

namespace forewarn {
namespace {

constexpr LinearFitOptions kMedianFit = {.quantile = 0.5, .rounds = 4, .ridge = 1e-4};

// One learner has a tenth of the rows, so its own terms are pulled towards 0 by one of these.
constexpr double kOwnRidges[] = {0.003, 0.01, 0.03};

// Each input that may say how far an error will move, times each of the factors.
Terms Candidates(const Terms& factors) {
  Terms terms = {"reach", "reach*noise", "lookup"};
  for (const std::string& factor : factors) {
    std::ranges::copy(
        Times(factor, {"error", "bias", "variance", "fall", "overfit", "lag", "lead", "mean_fall",
                       "mean_variance", "complexity", "close_slope", "far_slope", "neighbor_gap",
                       "tight_gap", "grain", "kin_gap", "best_kin_gap"}),
        std::back_inserter(terms));
  }
  return terms;
}

void Correct(Case& row, double correction) {
  row.inputs = WithForecast(row.inputs, row.inputs.forecast + correction);
}

// Adds what holds for all learners. The stored sum also has the error that the forecasts start
// from.
void FitShared(std::span<Case> cases, v1::Calibration& calibration) {
  const Problem problem = {cases, kMedianFit};
  const Terms terms =
      ChooseTerms(problem, Candidates({"reach", "reach*trust"}), {.required_terms = 1});
  auto [regression, fit] = FitTerms(problem, kFinalError, terms);
  for (size_t i = 0; i < cases.size(); ++i) Correct(cases[i], fit.left_out[i]);
  v1::Term& term = *regression.add_terms();
  term.set_name("error");
  term.set_coefficient(1);
  *calibration.add_regressions() = std::move(regression);
}

// Each outcome's cases are adjacent and in the learners' order.
std::vector<Case> ListCases(std::span<const Outcome* const> outcomes) {
  std::vector<Case> cases;
  cases.reserve(outcomes.size() * AllLearners().size());
  for (const Outcome* outcome : outcomes) {
    const auto inputs = LearnerInputs(*outcome->measurement, outcome->planned_samples);
    for (size_t l = 0; l < inputs.size(); ++l) {
      cases.push_back(
          {outcome, WithForecast(inputs[l], inputs[l].error), Stabilize(outcome->final_errors[l])});
    }
  }
  return cases;
}

// Adds what sets one learner apart from the others, if any outcome has it.
void FitLearner(size_t learner, std::span<Case> cases, v1::Calibration& calibration) {
  std::vector<size_t> places;
  std::vector<Case> own;
  for (size_t first = 0; first < cases.size(); first += cases[first].outcome->final_errors.size()) {
    if (learner >= cases[first].outcome->final_errors.size()) continue;
    places.push_back(first + learner);
    own.push_back(cases[first + learner]);
  }
  if (own.empty()) return;
  Fitted best;
  best.fit.left_out_loss = std::numeric_limits<double>::infinity();
  for (const double ridge : kOwnRidges) {
    Problem problem = {own, kMedianFit};
    problem.options.ridge = ridge;
    Fitted fitted = FitTerms(problem, kFinalError, Candidates({"reach"}));
    if (fitted.fit.left_out_loss < best.fit.left_out_loss) best = std::move(fitted);
  }
  for (size_t i = 0; i < places.size(); ++i) Correct(cases[places[i]], best.fit.left_out[i]);
  best.regression.set_learner(std::string(AllLearners()[learner].name));
  *calibration.add_regressions() = std::move(best.regression);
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
  std::vector<Case> cases = ListCases(outcomes);
  FitShared(cases, calibration);
  for (size_t l = 0; l < AllLearners().size(); ++l) FitLearner(l, cases, calibration);
  FitWidths(cases, calibration);
  FitFamiliarRanges(outcomes, calibration);
}

}  // namespace forewarn
