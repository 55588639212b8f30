#include "server/calibration/unsteady_fit.h"

#include <algorithm>
#include <set>

#include "server/calibration/calibrate.h"
#include "server/calibration/cases.h"
#include "server/calibration/width_factor.h"
#include "server/forecast/bounds.h"
#include "server/forecast/unsteady_model.h"
#include "server/verdict/verdict.h"

namespace forewarn {
namespace {

// With fewer, a few spells on one line would set the bounds for all.
constexpr size_t kLeastFamiliesInOrder = 10;

// The shares of fitted stretches that may ever get a false STOP and a false good verdict. Stretches
// are few, so these keep a wide margin below the 7% that is promised.
constexpr double kFalseStopRisk = 0.04;
constexpr double kFalsePromiseRisk = 0.02;

// Each outcome's cases are adjacent, and start with the forecast for a steady line.
std::vector<Case> ListUnsteadyCases(std::span<const Outcome* const> outcomes,
                                    const ErrorModel& model) {
  std::vector<Case> cases;
  for (const Outcome* outcome : outcomes) {
    const v1::Measurement& measurement = *outcome->measurement;
    if (!measurement.unsteady() || MissingParts(measurement) > 0) continue;
    const ErrorBands bands = model.Forecast(measurement, outcome->planned_samples);
    for (size_t l = 0; l < bands.inputs.size(); ++l) {
      cases.push_back({outcome, bands.inputs[l], Stabilize(outcome->final_errors[l])});
    }
  }
  return cases;
}

void FitShift(std::span<Case> cases, v1::Calibration& calibration) {
  const Problem problem = {cases, {.quantile = 0.5, .rounds = 8, .ridge = 1e-2}};
  auto [regression, fit] = FitTerms(problem, kUnsteadyShift, {"forward_gap", "firm_forward_gap"});
  for (size_t i = 0; i < cases.size(); ++i) {
    cases[i].inputs.set_forecast(cases[i].inputs.forecast() + fit.left_out[i]);
  }
  *calibration.add_regressions() = std::move(regression);
}

void FitUnsteadyWidth(std::span<const Case> cases, const char* quantity, int sign,
                      const Terms& candidates, v1::Calibration& calibration) {
  const Problem problem = {cases, {.quantile = kConfidence, .rounds = 10, .ridge = 1e-4}, sign};
  const Terms terms =
      ChooseTerms(problem, candidates, {.required_terms = 1, .least_gain = 0, .positive = true});
  auto [regression, fit] = FitTerms(problem, quantity, terms);
  regression.clear_r_squared();
  std::vector<Need> needs;
  for (size_t i = 0; i < cases.size(); ++i) {
    const double target = Stabilize(cases[i].outcome->best_error - sign * kNearMiss);
    const double distance = sign * (target - cases[i].inputs.forecast());
    needs.push_back({cases[i].outcome, target, distance / std::max(fit.left_out[i], 1e-3)});
  }
  *calibration.add_regressions() =
      Scaled(regression, SafeFactor(needs, sign, sign < 0 ? kFalseStopRisk : kFalsePromiseRisk));
}

}  // namespace

void FitUnsteadyModel(std::span<const Outcome* const> outcomes, v1::Calibration& calibration) {
  const auto model = ErrorModel::Load(calibration);
  // The validation reports an incomplete calibration.
  if (!model.ok()) return;
  std::vector<Case> cases = ListUnsteadyCases(outcomes, *model);
  std::set<int> families;
  for (const Case& row : cases) {
    if (!row.outcome->record->anchor()) families.insert(row.outcome->family);
  }
  if (families.size() < kLeastFamiliesInOrder) {
    for (const v1::Regression& regression : ShippedCalibration().regressions()) {
      if (regression.quantity().starts_with("unsteady"))
        *calibration.add_regressions() = regression;
    }
    return;
  }

  FitShift(cases, calibration);
  const std::vector<Case> best = BestCases(cases);
  FitUnsteadyWidth(best, kUnsteadyBelow, -1, Times("distance", {"noise", "forward_spread"}),
                   calibration);
  FitUnsteadyWidth(best, kUnsteadyAbove, 1,
                   {"noise", "forward_spread", "forward_rise", "label_runs"}, calibration);
}

}  // namespace forewarn
