#include "server/calibration/bias_line_fit.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "server/calibration/linear_fit.h"
#include "server/forecast/bias_line.h"
#include "server/forecast/bounds.h"
#include "server/forecast/formula.h"
#include "server/forecast/inputs.h"

namespace forewarn {
namespace {

constexpr size_t kLeastFamiliesForLine = 5;

void FitLine(int sample_count, int horizon, const Observations& rows,
             v1::Calibration& calibration) {
  LinearFitOptions least_squares;
  least_squares.rounds = 0;
  const LinearFit fit = FitLinear(rows, least_squares);
  std::vector<double> misses;
  for (size_t i = 0; i < rows.targets.size(); ++i) {
    misses.push_back(Stabilize(rows.targets[i]) - Stabilize(fit.left_out[i]));
  }
  const auto add = [&](const char* quantity, const std::vector<double>& coefficients) {
    const std::string terms[] = {"intercept", "bias"};
    v1::Regression* regression = calibration.add_regressions();
    *regression = MakeRegression(quantity, {terms, coefficients.size()}, coefficients);
    regression->set_sample_count(sample_count);
    regression->set_horizon(horizon);
    return regression;
  };
  add(kBiasLine, fit.coefficients)->set_r_squared(fit.r_squared);
  add(kBiasLineBelow, {-Quantile(misses, rows.weights, 1 - kConfidence)});
  add(kBiasLineAbove, {Quantile(misses, rows.weights, kConfidence)});
}

}  // namespace

void FitBiasLines(std::span<const Outcome* const> outcomes, v1::Calibration& calibration) {
  std::map<std::pair<int, int>, Observations> lines;
  for (const Outcome* outcome : outcomes) {
    const int plan = outcome->planned_samples;
    if (outcome->record->anchor() || std::ranges::count(kHorizons, plan) == 0) continue;
    Observations& rows = lines[{outcome->measurement->sample_count(), plan}];
    rows.term_count = 2;
    for (size_t l = 0; l < outcome->final_errors.size(); ++l) {
      rows.terms.insert(rows.terms.end(), {1, outcome->measurement->learners(l).bias()});
      rows.targets.push_back(outcome->final_errors[l]);
      rows.weights.push_back(1.0 / outcome->record->campaigns_size());
      rows.families.push_back(outcome->family);
    }
  }
  for (const auto& [sizes, rows] : lines) {
    if (std::set(rows.families.begin(), rows.families.end()).size() >= kLeastFamiliesForLine) {
      FitLine(sizes.first, sizes.second, rows, calibration);
    }
  }
}

}  // namespace forewarn
