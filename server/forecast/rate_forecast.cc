#include "server/forecast/rate_forecast.h"

#include <algorithm>
#include <cmath>

#include "server/measure/curve.h"

namespace forewarn {
namespace {

// A rate changes as a power of the training size. These exponents were chosen on the tuning sets of
// the diagnosis study.
constexpr double kFastestDecay = 0.6;
constexpr double kUsualEscapeDecay = 0.15;
constexpr double kUsualOverkillDecay = 0.05;
constexpr double kFastestOverkillRise = 0.1;

// Scaling the odds leaves a rate near 1, where nothing has been learned, near 1.
double ScaleOdds(double rate, double factor) { return rate * factor / (1 - rate + rate * factor); }

}  // namespace

double Growth::LowestShare() const {
  return std::min(std::pow(plan_ratio / kValidationShare, -kFastestDecay), lowest_error_ratio);
}

double UsualFinalRate(double rate, Side side, const Growth& growth) {
  const double decay = side == Side::kDefective ? kUsualEscapeDecay : kUsualOverkillDecay;
  return ScaleOdds(rate, std::pow(growth.plan_ratio / kValidationShare, -decay));
}

v1::MistakeRate ForecastRate(const MeasuredRate& measured, Side side, const Growth& growth) {
  const Tally& tally = measured.tally;
  const double total = tally.total / measured.inflation;
  // A mean over fits can be above 0 where most fits make no mistake.
  const double lower = LowerBound(measured.fewest / measured.inflation - 1, total);
  const double most = measured.most / measured.inflation;
  v1::MistakeRate rate;
  rate.set_count(tally.count);
  rate.set_part_count(std::lround(tally.total));
  rate.set_rate(tally.rate());
  rate.set_lower(lower * Growth().LowestShare());
  rate.set_upper(UpperBound(most, total));
  rate.set_final_lower(lower * growth.LowestShare());

  double factor = std::pow(growth.plan_ratio, kFastestOverkillRise);
  if (side == Side::kDefective) {
    factor = growth.plan_ratio > 1 ? std::clamp(growth.highest_error_ratio, 1e-3, 1.0) : 1;
  }
  rate.set_final_upper(UpperBound(total * ScaleOdds(Tally{most, total}.rate(), factor), total));
  const double predicted = UsualFinalRate(tally.rate(), side, growth);
  rate.set_final_predicted(std::min(std::max(predicted, rate.final_lower()), rate.final_upper()));
  return rate;
}

}  // namespace forewarn
