#include "server/forecast/bias_line.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "server/forecast/bounds.h"
#include "server/forecast/inputs.h"

namespace forewarn {
namespace {

double Coefficient(const v1::Regression& regression, const std::string& name) {
  const auto term = std::ranges::find(regression.terms(), name, &v1::Term::name);
  return term == regression.terms().end() ? 0 : term->coefficient();
}

}  // namespace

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
  const v1::Regression* line = nearest(kBiasLine);
  const v1::Regression* below = nearest(kBiasLineBelow);
  const v1::Regression* above = nearest(kBiasLineAbove);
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
