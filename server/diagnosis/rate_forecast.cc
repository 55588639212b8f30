#include "server/diagnosis/rate_forecast.h"

#include <algorithm>
#include <cmath>

namespace forewarn {
namespace {

// A rate falls as a power of the training size. The diagnosis study fits these exponents.
constexpr double kUsualDecay = 0.15;
constexpr double kFastestDecay = 0.6;

// Cross-validation trains on half of the samples.
constexpr double kHalves = 2;

}  // namespace

double Growth::LowestShare() const {
  return std::min(std::pow(kHalves * plan_ratio, -kFastestDecay), lowest_error_ratio);
}

double Growth::HighestShare() const {
  return plan_ratio > 1 ? std::min(highest_error_ratio, 1.0) : 1;
}

v1::MistakeRate ForecastRate(Tally tally, double fewest, double most, const Growth& growth) {
  const double lower = LowerBound(fewest, tally.total);
  v1::MistakeRate rate;
  rate.set_count(tally.count);
  rate.set_part_count(std::lround(tally.total));
  rate.set_rate(tally.rate());
  rate.set_lower(lower * Growth().LowestShare());
  rate.set_upper(UpperBound(most, tally.total));
  rate.set_final_lower(lower * growth.LowestShare());
  rate.set_final_upper(std::max(rate.upper() * growth.HighestShare(), UpperBound(0, tally.total)));
  const double predicted = tally.rate() * std::pow(kHalves * growth.plan_ratio, -kUsualDecay);
  rate.set_final_predicted(std::min(std::max(predicted, rate.final_lower()), rate.final_upper()));
  return rate;
}

}  // namespace forewarn
