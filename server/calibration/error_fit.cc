#include "server/calibration/error_fit.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "server/calibration/cases.h"
#include "server/calibration/width_fit.h"
#include "server/forecast/error_model.h"
#include "server/learners/learner.h"

namespace forewarn {
namespace {

constexpr LinearFitOptions kSharedFit = {.quantile = 0.5, .rounds = 2, .ridge = 1e-3};
// One learner has a twelfth of the rows, so its own terms are pulled harder towards 0.
constexpr LinearFitOptions kOwnFit = {.quantile = 0.5, .rounds = 4, .ridge = 5e-3};

// Each input that may say how far an error will move, times each of the factors. All terms vanish
// with the headroom, so that a forecast stays with the measured error where nothing is left to
// learn.
Terms GainTerms(const Terms& factors) {
  Terms terms = {"duplicate_gain"};
  for (const std::string& factor : factors) {
    terms.push_back(factor);
    std::ranges::copy(
        Times(factor, {"error", "variance", "mean_variance", "early_gain", "mean_early_gain",
                       "late_gain", "overfit", "gap_to_best", "gap_to_boosting", "gap_to_kernel",
                       "lead_over_guess", "complexity", "neighbor_slope", "tight_gap",
                       "shared_value_gap", "best_shared_value_gap"}),
        std::back_inserter(terms));
  }
  return terms;
}

void Correct(Case& row, double correction) {
  row.inputs.set_forecast(row.inputs.forecast() + correction);
}

// What holds for all learners. The sum also has the error that the forecasts start from.
v1::Regression FitShared(std::span<Case> cases) {
  auto [regression, fit] = FitTerms({cases, kSharedFit}, kFinalError, GainTerms({"headroom"}));
  for (size_t i = 0; i < cases.size(); ++i) Correct(cases[i], fit.left_out[i]);
  v1::Term& term = *regression.add_terms();
  term.set_name("error");
  term.set_coefficient(1);
  return regression;
}

// While forecasts are noisy, a median on the arcsine scale is too hopeful on average, and the
// lowest of several more so. This adds the one term that best centres both kinds of miss, in plain
// rates.
void RemoveOptimism(std::span<Case> cases, v1::Regression& shared) {
  constexpr char kTerm[] = "headroom*noise*noise";
  const Product term = *Product::Parse(kTerm);
  double misses = 0;
  double slopes = 0;
  const auto add = [&](const Case& row, double weight) {
    if (!IsPublished(*row.outcome) || !HasUsualPlan(*row.outcome)) return;
    const double value = term(row.inputs);
    misses += weight * value * (Unstabilize(row.truth) - Unstabilize(row.inputs.forecast()));
    slopes += weight * value * value * std::sin(2 * row.inputs.forecast());
  };
  for (const Case& row : cases) add(row, 1.0 / row.outcome->final_errors.size());
  for (const Case& row : BestCases(cases)) add(row, 1);

  v1::Term& correction = *shared.add_terms();
  correction.set_name(kTerm);
  correction.set_coefficient(slopes > 0 ? misses / slopes : 0);
  for (Case& row : cases) Correct(row, correction.coefficient() * term(row.inputs));
}

// Each outcome's cases are adjacent and in the learners' order.
std::vector<Case> ListCases(std::span<const Outcome* const> outcomes) {
  std::vector<Case> cases;
  cases.reserve(outcomes.size() * AllLearners().size());
  for (const Outcome* outcome : outcomes) {
    const auto inputs = Inputs::Of(*outcome->measurement, outcome->planned_samples);
    for (size_t l = 0; l < inputs.size(); ++l) {
      cases.push_back({outcome, inputs[l], Stabilize(outcome->final_errors[l])});
    }
  }
  return cases;
}

// Adds what sets one learner apart from the others, if any outcome has it.
void FitLearner(std::string_view learner, std::span<Case> cases, v1::Calibration& calibration) {
  std::vector<size_t> places;
  std::vector<Case> own;
  for (size_t first = 0; first < cases.size(); first += cases[first].outcome->final_errors.size()) {
    const auto& measured = cases[first].outcome->measurement->learners();
    const auto entry = std::ranges::find(measured, learner, &v1::LearnerMeasurement::learner);
    if (entry == measured.end()) continue;
    places.push_back(first + (entry - measured.begin()));
    own.push_back(cases[places.back()]);
  }
  if (own.empty()) return;
  auto [regression, fit] =
      FitTerms({own, kOwnFit}, kFinalError, GainTerms({"headroom", "headroom*headroom"}));
  for (size_t i = 0; i < places.size(); ++i) Correct(cases[places[i]], fit.left_out[i]);
  regression.set_learner(std::string(learner));
  *calibration.add_regressions() = std::move(regression);
}

void FitFamiliarRanges(std::span<const Outcome* const> outcomes, v1::Calibration& calibration) {
  const Terms terms = {"noise",          "error",       "variance",    "early_gain",
                       "neighbor_slope", "log_classes", "log_features"};
  std::vector<Inputs> seen;
  for (const Outcome* outcome : outcomes) {
    if (outcome->planned_samples > outcome->measurement->sample_count()) continue;
    seen.push_back(Inputs::OfLeader(*outcome->measurement));
  }
  std::vector<double> least;
  std::vector<double> most;
  for (const std::string& term : terms) {
    const int input = *FindInput(term);
    const auto extremes =
        std::ranges::minmax(seen, {}, [&](const Inputs& each) { return each[input]; });
    least.push_back(extremes.min[input]);
    most.push_back(extremes.max[input]);
  }
  *calibration.add_regressions() = MakeRegression(kFamiliarLeast, terms, least);
  *calibration.add_regressions() = MakeRegression(kFamiliarMost, terms, most);
}

}  // namespace

void FitErrorModel(std::span<const Outcome* const> outcomes, v1::Calibration& calibration) {
  std::vector<Case> cases = ListCases(outcomes);
  v1::Regression& shared = *calibration.add_regressions() = FitShared(cases);
  for (const LearnerKind& learner : AllLearners()) FitLearner(learner.name, cases, calibration);
  RemoveOptimism(cases, shared);
  FitWidths(cases, calibration);
  FitFamiliarRanges(outcomes, calibration);
}

}  // namespace forewarn
