#include "client/views/curve_chart.h"

#include <algorithm>
#include <cmath>

#include "client/views/wording.h"

namespace forewarn::views {

RateAxis RateAxis::Covering(double highest, int most_steps) {
  for (const double step : {0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25}) {
    const int steps = std::max(2.0, std::ceil(highest / step));
    if (steps <= most_steps) return {step, steps};
  }
  return {0.5, 2};
}

std::optional<CurveChart> CurveChart::Of(const v1::Station& station) {
  const v1::Checkpoint* checkpoint = VerdictCheckpoint(station);
  if (checkpoint == nullptr || checkpoint->outlook().empty()) return std::nullopt;
  CurveChart chart;
  chart.learner = checkpoint->recommendation().learner();
  if (station.settings().has_target_error()) chart.target = station.settings().target_error();
  for (const v1::LearnerForecast& learner : checkpoint->learners()) {
    if (learner.learner() != chart.learner) continue;
    for (const v1::CurvePoint& point : learner.curve()) {
      chart.measured.push_back({1.0 * point.training_size(), point.error(), 0, point.error()});
    }
  }
  for (const v1::OutlookPoint& point : checkpoint->outlook()) {
    const v1::Bounded& error = point.recommended_error();
    chart.forecast.push_back(
        {1.0 * point.sample_count(), error.predicted(), error.lower(), error.upper()});
  }

  double highest = chart.target.value_or(0);
  chart.smallest = chart.forecast.front().size / 2;
  chart.largest = chart.forecast.back().size;
  for (const auto* points : {&chart.measured, &chart.forecast}) {
    for (const Point& point : *points) {
      highest = std::max(highest, point.upper);
      chart.smallest = std::max(1.0, std::min(chart.smallest, point.size));
      chart.largest = std::max(chart.largest, point.size);
    }
  }
  chart.axis = RateAxis::Covering(highest * 1.02, 6);
  for (int decade = 1; decade <= chart.largest; decade *= 10) {
    for (const int tick : {decade, 2 * decade, 5 * decade}) {
      if (tick >= chart.smallest && tick <= chart.largest) chart.ticks.push_back(tick);
    }
  }
  return chart;
}

double CurveChart::Position(double size) const {
  return std::log(std::max(size, smallest) / smallest) / std::log(largest / smallest);
}

std::optional<CurveChart::Point> CurveChart::ForecastAt(double position) const {
  if (position < Position(forecast.front().size)) return std::nullopt;
  for (size_t i = 1; i < forecast.size(); ++i) {
    const Point& from = forecast[i - 1];
    const Point& to = forecast[i];
    if (position >= Position(to.size)) continue;
    const double t = (position - Position(from.size)) / (Position(to.size) - Position(from.size));
    return Point{std::lerp(from.size, to.size, t), std::lerp(from.error, to.error, t),
                 std::lerp(from.lower, to.lower, t), std::lerp(from.upper, to.upper, t)};
  }
  return forecast.back();
}

}  // namespace forewarn::views
