#include "server/forecast/outlook.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace forewarn {

void AddOutlook(const Forecaster& forecaster, const v1::Measurement& measurement,
                int planned_samples, v1::Checkpoint& checkpoint) {
  constexpr int kOutlookSteps = 8;
  const double at_hand = measurement.sample_count();
  for (int step = 0, last = 0; step <= kOutlookSteps; ++step) {
    const int size =
        std::llround(at_hand * std::pow(planned_samples / at_hand, 1.0 * step / kOutlookSteps));
    if (std::exchange(last, size) == size) continue;
    v1::OutlookPoint& point = *checkpoint.add_outlook();
    point.set_sample_count(size);
    *point.mutable_best_error() = forecaster.BestError(measurement, size);
    *point.mutable_recommended_error() =
        forecaster.ErrorOf(checkpoint.recommendation().learner(), measurement, size);
  }
}

v1::SamplesNeeded CountSamplesNeeded(const Forecaster& forecaster,
                                     const v1::Measurement& measurement, int planned_samples,
                                     double target) {
  const int at_hand = measurement.sample_count();
  v1::SamplesNeeded needed;
  needed.set_horizon(std::max(forecaster.horizon(), at_hand));
  for (int size = at_hand;;) {
    const v1::Bounded error = forecaster.BestError(measurement, size);
    if (!needed.has_at_least() && error.lower() <= target) needed.set_at_least(size - at_hand);
    if (!needed.has_likely() && error.predicted() <= target) needed.set_likely(size - at_hand);
    if (error.upper() <= target) needed.set_at_most(size - at_hand);
    if (needed.has_at_most() || size == needed.horizon()) return needed;
    // Steps of about a tenth, in whole hundreds. One lands on the plan, so that the answer agrees
    // with the verdict.
    const int limit =
        size < planned_samples ? std::min(planned_samples, needed.horizon()) : needed.horizon();
    size = std::min(limit, size + std::max(100, size / 1000 * 100));
  }
}

}  // namespace forewarn
