#include "server/forecast/bias_line.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "server/forecast/bounds.h"
#include "server/forecast/formula.h"
#include "server/forecast/inputs.h"
#include "server/forecast/linear_fit.h"

namespace forewarn {
namespace {

constexpr char kLine[] = "bias_line";
constexpr char kBelow[] = "bias_line_below";
constexpr char kAbove[] = "bias_line_above";

constexpr size_t kLeastFamilies = 5;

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
  add(kLine, fit.coefficients)->set_r_squared(fit.r_squared);
  add(kBelow, {-Quantile(misses, rows.weights, 1 - kConfidence)});
  add(kAbove, {Quantile(misses, rows.weights, kConfidence)});
}

double Coefficient(const v1::Regression& regression, const std::string& name) {
  const auto term = std::ranges::find(regression.terms(), name, &v1::Term::name);
  return term == regression.terms().end() ? 0 : term->coefficient();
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
    if (std::set(rows.families.begin(), rows.families.end()).size() >= kLeastFamilies) {
      FitLine(sizes.first, sizes.second, rows, calibration);
    }
  }
}

absl::StatusOr<StoredBiasLine> StoredBiasLine::Find(const v1::Calibration& calibration,
                                                    int sample_count, int planned_samples) {
  const auto distance = [&](const v1::Regression& regression) {
    return std::pair(std::abs(std::log(1.0 * regression.sample_count() / sample_count)),
                     std::abs(std::log(1.0 * regression.horizon() / planned_samples)));
  };
  const auto nearest = [&](const char* quantity) {
    const v1::Regression* found = nullptr;
    for (const v1::Regression& regression : calibration.regressions()) {
      if (regression.quantity() != quantity) continue;
      if (found == nullptr || distance(regression) < distance(*found)) found = &regression;
    }
    return found;
  };
  const v1::Regression* line = nearest(kLine);
  const v1::Regression* below = nearest(kBelow);
  const v1::Regression* above = nearest(kAbove);
  if (line == nullptr || below == nullptr || above == nullptr) {
    return absl::FailedPreconditionError(
        "the calibration has no bias line; it needs five families of 1,000 samples or more");
  }
  StoredBiasLine stored;
  stored.line_.set_intercept(Coefficient(*line, "intercept"));
  stored.line_.set_slope(Coefficient(*line, "bias"));
  stored.line_.set_r_squared(line->r_squared());
  stored.below_ = Coefficient(*below, "intercept");
  stored.above_ = Coefficient(*above, "intercept");
  return stored;
}

double StoredBiasLine::Predict(double bias) const {
  return std::clamp(line_.intercept() + line_.slope() * bias, 0.0, 1.0);
}

v1::Bounded StoredBiasLine::Forecast(double bias, int part_count, double widening) const {
  return ToRates({Stabilize(Predict(bias)), below_ * widening, above_ * widening}, part_count);
}

}  // namespace forewarn
