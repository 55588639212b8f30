#include "server/calibration/width_fit.h"

#include <algorithm>
#include <vector>

#include "server/calibration/width_factor.h"
#include "server/forecast/error_model.h"

namespace forewarn {
namespace {

struct Bound {
  const char* suffix;
  // The direction from the forecast.
  int sign;
  // The share of fitted campaigns that may ever get the false verdict that the bound guards
  // against.
  double risk;
  // What else the terms of the best error's width are multiplied by.
  const char* prefix;
};

// The promise is 5%, and the rest is a margin for data sets unlike the fitted ones. A curve that
// will steepen gives no sign of it early on, and a STOP that waits costs only a few hundred labels,
// so the lower bound keeps a further margin until then. Few data sets are large enough for a long
// plan, so both bounds keep one there.
constexpr Bound kBounds[] = {{kBelowSuffix, -1, 0.04, "earliness*plan_length"},
                             {kAboveSuffix, 1, 0.025, "plan_length"}};

// Reweighting settles slowly on a tail.
constexpr LinearFitOptions kWidthFit = {.quantile = kConfidence, .rounds = 10, .ridge = 1e-4};

// Positive coefficients on inputs that are never negative keep a width from shrinking by accident.
constexpr SelectionOptions kWidthSelection = {
    .required_terms = 1, .most_terms = 8, .least_gain = 0.0005, .positive = true};

Terms WidthCandidates() {
  Terms terms = {"noise", "headroom", "headroom*root_noise", "expected_gain", "duplicate_gain"};
  for (const char* factor : {"headroom", "headroom*root_noise", "expected_gain", "noise"}) {
    std::ranges::copy(
        Times(factor, {"expected_gain", "reducible_share", "error", "forecast", "variance",
                       "mean_variance", "shared_value_gap", "best_shared_value_gap", "tight_gap"}),
        std::back_inserter(terms));
  }
  return terms;
}

std::vector<Need> LearnerNeeds(std::span<const Case> cases, std::span<const double> widths,
                               int sign) {
  std::vector<Need> needs(cases.size());
  for (size_t i = 0; i < cases.size(); ++i) {
    needs[i] = {cases[i].outcome, cases[i].truth, sign * cases[i].miss() / widths[i]};
  }
  return needs;
}

// For the lowest of the learners' bounds to come within `slack` of the best error. One lower bound
// that far down is enough, but every upper bound must be that far up.
std::vector<Need> BestNeeds(std::span<const Case> cases, std::span<const double> widths, int sign,
                            double slack) {
  std::vector<Need> needs;
  for (size_t i = 0; i < cases.size(); ++i) {
    const Outcome* outcome = cases[i].outcome;
    const double truth = Stabilize(outcome->best_error - sign * slack);
    const double factor = sign * (truth - cases[i].inputs.forecast()) / widths[i];
    if (needs.empty() || needs.back().outcome != outcome) needs.push_back({outcome, truth, factor});
    if (sign * factor > sign * needs.back().factor) needs.back().factor = factor;
  }
  return needs;
}

}  // namespace

void FitWidths(std::span<const Case> cases, v1::Calibration& calibration) {
  for (const Bound& bound : kBounds) {
    const Problem problem = {cases, kWidthFit, bound.sign};
    Fitted fitted = FitTerms(problem, "", ChooseTerms(problem, WidthCandidates(), kWidthSelection));
    // A tail's regression is not meant to explain variance.
    fitted.regression.clear_r_squared();
    const auto add = [&](const std::string& quantity, double factor, const std::string& prefix) {
      fitted.regression.set_quantity(quantity + bound.suffix);
      *calibration.add_regressions() = Scaled(fitted.regression, factor, prefix);
    };
    std::vector<double>& widths = fitted.fit.left_out;
    for (double& width : widths) width = std::max(width, 1e-3);
    add(kFinalError, CoveringFactor(LearnerNeeds(cases, widths, bound.sign)), "");
    add(kBestError,
        std::max(
            CoveringFactor(BestNeeds(cases, widths, bound.sign, 0)),
            SafeFactor(BestNeeds(cases, widths, bound.sign, kNearMiss), bound.sign, bound.risk)),
        bound.prefix);
  }
}

}  // namespace forewarn
