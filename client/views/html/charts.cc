#include "client/views/html/charts.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "client/views/html/plot.h"
#include "client/views/sections.h"

namespace forewarn::views {
namespace {

void MarkRate(Plot& plot, double x, double y, std::string_view text) {
  plot.Line("target", {{0, y}, {1, y}});
  plot.Label("target", {x, y}, text);
}

// The plot reaches far enough to show what meeting either limit costs in the other rate.
Plot::Point TradeOffExtent(const v1::Diagnosis& diagnosis, const v1::Settings& settings) {
  const v1::OperatingPoint& chosen = diagnosis.operating_point();
  double overkill_cost = settings.has_max_escape() ? 1 : 0;
  double escape_cost = settings.has_max_overkill() ? 1 : 0;
  for (const v1::TradeOffPoint& point : diagnosis.trade_off()) {
    if (point.escape() <= settings.max_escape()) {
      overkill_cost = std::min<double>(overkill_cost, point.overkill());
    }
    if (point.overkill() <= settings.max_overkill()) {
      escape_cost = std::min<double>(escape_cost, point.escape());
    }
  }
  return {std::max({overkill_cost, 2 * chosen.overkill().upper(), 2 * settings.max_overkill()}),
          std::max({escape_cost, 2 * chosen.escape().upper(), 2 * settings.max_escape()})};
}

// The samples that the forward tests divide into periods.
int ForwardTestedSize(const v1::Checkpoint& checkpoint) {
  const auto extended =
      std::ranges::find(checkpoint.reasons(), v1::REASON_EXTENDED, &v1::CodedReason::code);
  return extended == checkpoint.reasons().end() ? checkpoint.sample_count() : extended->count();
}

}  // namespace

std::string CurveHtml(const CurveChart& chart) {
  Plot plot("Error against the number of training samples");
  plot.Key("measured", chart.learner + " so far");
  plot.Key("forecast", "its forecast");
  plot.Key("band", "bounds");
  plot.RatesUp(chart.axis, "error");
  for (const int tick : chart.ticks) {
    const std::string label = Count(tick);
    plot.TickAcross(chart.Position(tick), label, /*minor=*/!label.starts_with('1'));
  }
  plot.TitleAcross("training samples");
  const auto at = [&](double size, double error) {
    return Plot::Point{chart.Position(size), error / chart.axis.top()};
  };

  std::vector<Plot::Point> band;
  std::vector<Plot::Point> forecast;
  for (const CurveChart::Point& point : chart.forecast) {
    band.insert(band.begin(), at(point.size, point.lower));
    band.push_back(at(point.size, point.upper));
    forecast.push_back(at(point.size, point.error));
  }
  plot.Area("band", band);
  plot.Line("forecast", forecast);
  std::vector<Plot::Point> measured;
  for (const CurveChart::Point& point : chart.measured) {
    measured.push_back(at(point.size, point.error));
    plot.Dot("measured", measured.back(),
             fmt::format("{} with {} samples", Percent(point.error), Count(point.size)));
  }
  plot.Line("measured", measured);
  const double target = chart.target.value_or(0) / chart.axis.top();
  if (chart.target) MarkRate(plot, 0, target, "target " + ExactPercent(*chart.target));
  const CurveChart::Point& last = chart.forecast.back();
  plot.Line("whisker", {band.front(), band.back()});
  plot.Dot("forecast", forecast.back(), "final error");
  // The label goes above the band, and above a target that would run through it there.
  Plot::Point label = band.back();
  if (target > label.y && target < label.y + 0.15) label.y = target;
  plot.Label("forecast", label, fmt::format("{} at {}", Percent(last.error), Count(last.size)));
  return plot.Html();
}

std::string TradeOffHtml(const v1::Diagnosis& diagnosis, const v1::Settings& settings) {
  if (diagnosis.trade_off().empty() || !diagnosis.has_operating_point()) return "";
  const Plot::Point extent = TradeOffExtent(diagnosis, settings);
  const RateAxis across = RateAxis::Covering(std::min(1.0, extent.x), 5);
  const RateAxis up = RateAxis::Covering(std::min(1.0, extent.y), 5);
  const auto at = [&](double overkill, double escape) {
    return Plot::Point{overkill / across.top(), escape / up.top()};
  };
  Plot plot("Escapes against overkill at each threshold");
  plot.RatesUp(up, "escapes");
  plot.RatesAcross(across, "overkill");

  const Plot::Point limits = at(settings.has_max_overkill() ? settings.max_overkill() : 1,
                                settings.has_max_escape() ? settings.max_escape() : 1);
  if (HasRateLimits(settings)) plot.Box("allowed", {0, 0}, limits);
  std::vector<Plot::Point> now;
  std::vector<Plot::Point> planned;
  for (const v1::TradeOffPoint& point : diagnosis.trade_off()) {
    now.push_back(at(point.overkill(), point.escape()));
    planned.push_back(at(point.final_overkill(), point.final_escape()));
  }
  plot.Key("measured", "now");
  plot.Key("forecast", "at the end of the plan");
  plot.Line("forecast", planned);
  plot.Line("measured", now);
  if (settings.has_max_escape()) {
    MarkRate(plot, 1, limits.y, "escape limit " + ExactPercent(settings.max_escape()));
  }
  if (settings.has_max_overkill()) {
    plot.Line("target", {{limits.x, 0}, {limits.x, 1}});
    plot.Label("target", {limits.x, 1}, "overkill limit " + ExactPercent(settings.max_overkill()));
  }

  const v1::MistakeRate& escape = diagnosis.operating_point().escape();
  const v1::MistakeRate& overkill = diagnosis.operating_point().overkill();
  plot.Key("band", "recommended point, with bounds");
  plot.Box("band", at(overkill.lower(), escape.lower()), at(overkill.upper(), escape.upper()));
  plot.Dot(
      "measured", at(overkill.rate(), escape.rate()),
      fmt::format("escapes {}, overkill {}", Percent(escape.rate()), Percent(overkill.rate())));
  return plot.Html();
}

std::string ForwardErrorsHtml(const v1::Checkpoint& checkpoint) {
  // The periods are the eighths after the first quarter. With one missing, their places are
  // unknown.
  constexpr int kEighths = 8;
  constexpr int kFirstTested = 2;
  const auto& errors = checkpoint.diagnosis().forward().period_errors();
  if (errors.size() != kEighths - kFirstTested) return "";
  const int size = ForwardTestedSize(checkpoint);
  const RateAxis axis = RateAxis::Covering(std::min(1.0, 1.2 * std::ranges::max(errors)), 5);
  Plot plot("Error in each period, after training on earlier samples");
  plot.RatesUp(axis, "error");
  for (int i = 0; i <= kEighths; i += 2) {
    plot.TickAcross(1.0 * i / kEighths, Count(size / 4.0 * i / 2), /*minor=*/i % 4 != 0);
  }
  plot.TitleAcross("samples, in order of arrival");
  for (int i = 0; i < errors.size(); ++i) {
    const double middle = (kFirstTested + i + 0.5) / kEighths;
    const double half = 0.45 / kEighths;
    plot.Box("period", {middle - half, 0}, {middle + half, errors[i] / axis.top()});
  }
  if (const v1::Drift& drift = checkpoint.diagnosis().drift();
      drift.significant() || drift.improved()) {
    const double x = 1.0 * (checkpoint.sample_count() - drift.latest_sample_count()) / size;
    plot.Line("change", {{x, 0}, {x, 1}});
    plot.Label("change", {x, 1}, "change");
  }
  return plot.Html();
}

std::string DecompositionHtml(const v1::Checkpoint& checkpoint) {
  const std::vector<const v1::LearnerForecast*> learners = RankedLearners(checkpoint);
  double highest = 0;
  for (const v1::LearnerForecast* learner : learners) highest = std::max(highest, learner->error());
  const RateAxis axis = RateAxis::Covering(highest, 4);
  Plot plot("Bias and variance of each learner", "bars");
  plot.Key("bias", "bias");
  plot.Key("variance", "variance");
  plot.RatesAcross(axis, "error on half");
  const double pitch = 1.0 / learners.size();
  const double half = pitch * 0.32;
  double y = 1 - pitch / 2;
  for (const v1::LearnerForecast* learner : learners) {
    const double bias = learner->bias() / axis.top();
    plot.Box("bias", {0, y - half}, {bias, y + half});
    plot.Box("variance", {bias, y - half}, {learner->error() / axis.top(), y + half});
    plot.Text("end name", {0, y}, -8, 4, learner->learner());
    y -= pitch;
  }
  return plot.Html();
}

std::string BiasLineHtml(const v1::Checkpoint& checkpoint) {
  const std::vector<const v1::LearnerForecast*> learners = RankedLearners(checkpoint);
  double most_bias = 0;
  double most_error = 0;
  for (const v1::LearnerForecast* learner : learners) {
    most_bias = std::max(most_bias, learner->bias());
    most_error = std::max(most_error, learner->bias_line().upper());
  }
  const RateAxis across = RateAxis::Covering(most_bias * 1.05, 5);
  const RateAxis up = RateAxis::Covering(most_error, 6);
  Plot plot("The bias line");
  plot.Key("forecast", checkpoint.recommendation().learner());
  plot.Key("other", "the others");
  plot.RatesUp(up, "bias line");
  plot.RatesAcross(across, "bias");

  const v1::BiasLine& line = checkpoint.line();
  plot.Line("regression", {{0, line.intercept() / up.top()},
                           {1, (line.intercept() + line.slope() * across.top()) / up.top()}});
  for (auto next = learners.rbegin(); next != learners.rend(); ++next) {
    const v1::LearnerForecast& learner = **next;
    const v1::Bounded& error = learner.bias_line();
    const bool best = learner.learner() == checkpoint.recommendation().learner();
    const double x = learner.bias() / across.top();
    plot.Line(best ? "whisker" : "whisker other",
              {{x, error.lower() / up.top()}, {x, error.upper() / up.top()}});
    plot.Dot(best ? "forecast" : "other", {x, error.predicted() / up.top()},
             fmt::format("{}: {}", learner.learner(), WithBounds(error)));
  }
  return plot.Html();
}

}  // namespace forewarn::views
