#pragma once

#include <optional>
#include <string>
#include <vector>

#include "forewarn/v1/station.pb.h"

namespace forewarn::views {

// A linear axis from 0 to a round rate.
struct RateAxis {
  // Reaches `highest` in at most `most_steps` round steps.
  static RateAxis Covering(double highest, int most_steps);

  double top() const { return step * steps; }

  double step = 0;
  int steps = 0;
};

// The learning curve and its forecast, before they are drawn.
struct CurveChart {
  struct Point {
    double size = 0;
    double error = 0;
    double lower = 0;
    double upper = 0;
  };

  // Nothing if the station has no checkpoint to draw.
  static std::optional<CurveChart> Of(const v1::Station& station);

  // Where a size lies on the logarithmic axis, from 0 to 1.
  double Position(double size) const;

  // The forecast at a position; nothing left of its start.
  std::optional<Point> ForecastAt(double position) const;

  std::string learner;
  std::vector<Point> measured;
  std::vector<Point> forecast;
  std::optional<double> target;
  double smallest = 0;
  double largest = 0;
  // Round sizes between those two.
  std::vector<int> ticks;
  RateAxis axis;
};

}  // namespace forewarn::views
