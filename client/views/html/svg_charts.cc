#include "client/views/html/svg_charts.h"

#include <fmt/core.h>

#include <algorithm>

#include "client/views/html/page.h"
#include "client/views/sections.h"

namespace forewarn::views {
namespace {

// A drawing whose coordinates run from 0 to 1 across its plot, upwards.
class Plot {
 public:
  Plot(double width, double height, double left, std::string_view description)
      : left_(left), width_(width - left - kRight), height_(height - kTop - kBottom) {
    svg_ = fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">)", width, height,
                       description);
  }

  std::string At(double x, double y) const { return fmt::format("{:.1f},{:.1f} ", X(x), Y(y)); }

  void Line(std::string_view style, std::string_view points) {
    svg_ += fmt::format(R"(<polyline class="{}" points="{}"/>)", style, points);
  }

  void Area(std::string_view style, std::string_view points) {
    svg_ += fmt::format(R"(<polygon class="{}" points="{}"/>)", style, points);
  }

  void Dot(std::string_view style, double x, double y, std::string_view tooltip) {
    svg_ += fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="4.5"><title>{}</title>)"
                        "</circle>",
                        style, X(x), Y(y), EscapeHtml(tooltip));
  }

  // The offsets are in pixels, rightwards and downwards.
  void Text(std::string_view style, double x, double y, int dx, int dy, std::string_view text) {
    svg_ += fmt::format(R"(<text class="{}" x="{:.1f}" y="{:.1f}">{}</text>)", style, X(x) + dx,
                        Y(y) + dy, EscapeHtml(text));
  }

  void TickAcross(double x, std::string_view label) {
    Line("grid", At(x, 0) + At(x, 1));
    Text("middle", x, 0, 0, 18, label);
  }

  void RatesAcross(const RateAxis& axis, std::string_view title) {
    for (int i = 0; i <= axis.steps; ++i) TickAcross(1.0 * i / axis.steps, Percent(i * axis.step));
    Text("middle", 0.5, 0, 0, 38, title);
  }

  void RatesUp(const RateAxis& axis) {
    for (int i = 0; i <= axis.steps; ++i) {
      const double y = 1.0 * i / axis.steps;
      Line("grid", At(0, y) + At(1, y));
      Text("end", 0, y, -8, 4, Percent(i * axis.step));
    }
  }

  std::string Finish() const { return svg_ + "</svg>"; }

 private:
  static constexpr double kTop = 12;
  static constexpr double kRight = 24;
  static constexpr double kBottom = 44;

  double X(double x) const { return left_ + x * width_; }
  double Y(double y) const { return kTop + (1 - y) * height_; }

  double left_;
  double width_;
  double height_;
  std::string svg_;
};

}  // namespace

std::string CurveSvg(const CurveChart& chart) {
  Plot plot(860, 330, 48, "Error against the number of training samples");
  plot.RatesUp(chart.axis);
  for (const int tick : chart.ticks) plot.TickAcross(chart.Position(tick), Count(tick));
  plot.Text("middle", 0.5, 0, 0, 38, "training samples");
  const double top = chart.axis.top();
  const auto at = [&](double size, double error) {
    return plot.At(chart.Position(size), error / top);
  };

  std::string band;
  std::string forecast;
  for (const CurveChart::Point& point : chart.forecast) {
    band = at(point.size, point.lower).append(band).append(at(point.size, point.upper));
    forecast += at(point.size, point.error);
  }
  plot.Area("band", band);
  plot.Line("forecast", forecast);
  if (chart.target) {
    const double y = *chart.target / top;
    plot.Line("target", plot.At(0, y) + plot.At(1, y));
    plot.Text("target", 0, y, 6, y > 0.93 ? 16 : -6, "target " + ExactPercent(*chart.target));
  }
  std::string measured;
  for (const CurveChart::Point& point : chart.measured) measured += at(point.size, point.error);
  plot.Line("measured", measured);
  for (const CurveChart::Point& point : chart.measured) {
    plot.Dot("measured", chart.Position(point.size), point.error / top,
             fmt::format("{} with {} samples", Percent(point.error), Count(point.size)));
  }
  const CurveChart::Point& last = chart.forecast.back();
  const double x = chart.Position(last.size);
  plot.Line("whisker", at(last.size, last.lower) + at(last.size, last.upper));
  plot.Dot("forecast", x, last.error / top, "final error");
  plot.Text("end callout", x, last.error / top, -8, -10,
            fmt::format("{} at {}", Percent(last.error), Count(last.size)));
  return plot.Finish();
}

std::string DecompositionSvg(const v1::Checkpoint& checkpoint) {
  const std::vector<const v1::LearnerForecast*> learners = RankedLearners(checkpoint);
  double highest = 0;
  for (const v1::LearnerForecast* learner : learners) highest = std::max(highest, learner->error());
  const RateAxis axis = RateAxis::Covering(highest, 5);
  Plot plot(440, 320, 124, "Bias and variance of each learner");
  plot.RatesAcross(axis, "cross-validated error");
  const double pitch = 1.0 / learners.size();
  double y = 1 - pitch / 2;
  for (const v1::LearnerForecast* learner : learners) {
    const auto bar = [&](std::string_view style, double from, double to) {
      const double half = pitch * 0.32;
      plot.Area(style, plot.At(from / axis.top(), y - half) + plot.At(from / axis.top(), y + half) +
                           plot.At(to / axis.top(), y + half) + plot.At(to / axis.top(), y - half));
    };
    bar("bias", 0, learner->bias());
    bar("variance", learner->bias(), learner->error());
    plot.Text("end name", 0, y, -8, 4, learner->learner());
    y -= pitch;
  }
  return plot.Finish();
}

std::string BiasLineSvg(const v1::Checkpoint& checkpoint) {
  const std::vector<const v1::LearnerForecast*> learners = RankedLearners(checkpoint);
  double most_bias = 0;
  double most_error = 0;
  for (const v1::LearnerForecast* learner : learners) {
    most_bias = std::max(most_bias, learner->bias());
    most_error = std::max(most_error, learner->bias_line().upper());
  }
  const RateAxis across = RateAxis::Covering(most_bias * 1.05, 5);
  const RateAxis up = RateAxis::Covering(most_error, 6);
  Plot plot(440, 320, 48, "Final error against bias");
  plot.RatesUp(up);
  plot.RatesAcross(across, fmt::format("bias at {} samples", Count(checkpoint.sample_count())));

  // In short pieces, so that the line simply ends where it leaves the plot.
  constexpr int kPieces = 100;
  std::string line;
  for (int i = 0; i <= kPieces; ++i) {
    const double x = 1.0 * i / kPieces;
    const double error =
        checkpoint.line().intercept() + checkpoint.line().slope() * x * across.top();
    if (error >= 0 && error <= up.top()) line += plot.At(x, error / up.top());
  }
  plot.Line("regression", line);
  for (auto next = learners.rbegin(); next != learners.rend(); ++next) {
    const v1::LearnerForecast& learner = **next;
    const v1::Bounded& error = learner.bias_line();
    const bool best = learner.learner() == checkpoint.recommendation().learner();
    const double x = learner.bias() / across.top();
    plot.Line(best ? "whisker" : "whisker other",
              plot.At(x, error.lower() / up.top()) + plot.At(x, error.upper() / up.top()));
    plot.Dot(best ? "forecast" : "other", x, error.predicted() / up.top(),
             fmt::format("{}: {}", learner.learner(), WithBounds(error)));
    if (!best) continue;
    const bool room_left = x > 0.33;
    plot.Text(room_left ? "end callout" : "callout", x, error.upper() / up.top(),
              room_left ? -8 : 8, 8, learner.learner());
  }
  return plot.Finish();
}

}  // namespace forewarn::views
