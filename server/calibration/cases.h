#pragma once

#include <span>
#include <string>
#include <vector>

#include "forewarn/v1/calibration.pb.h"
#include "server/calibration/linear_fit.h"
#include "server/calibration/outcomes.h"
#include "server/calibration/term_selection.h"
#include "server/forecast/inputs.h"

// Regressions on named terms, fitted to recorded outcomes.
namespace forewarn {

// One error to forecast, on the arcsine scale. From the first fit on, the inputs' forecast is what
// a fit without the case's family gives.
struct Case {
  const Outcome* outcome = nullptr;
  Inputs inputs;
  double truth = 0;

  double miss() const { return truth - inputs.forecast(); }
};

// For each outcome, the lowest forecast and the lowest true error. An outcome's cases must be
// adjacent.
std::vector<Case> BestCases(std::span<const Case> cases);

using Terms = std::vector<std::string>;

// Each of the inputs times the factor.
Terms Times(const std::string& factor, const Terms& inputs);

// A regression to fit: of the cases' misses times `sign`. The cases must come by family.
struct Problem {
  std::span<const Case> cases;
  LinearFitOptions options;
  int sign = 1;
};

Terms ChooseTerms(const Problem& problem, const Terms& candidates, const SelectionOptions& options);

struct Fitted {
  v1::Regression regression;
  LinearFit fit;
};

Fitted FitTerms(const Problem& problem, const std::string& quantity, const Terms& terms);

// Multiplies each term by the factor and, unless that is empty, by the input.
v1::Regression Scaled(v1::Regression regression, double factor, const std::string& input = "");

}  // namespace forewarn
