#include "client/views/html/plot.h"

#include <fmt/core.h>

#include "client/views/html/page.h"
#include "common/number_format.h"

namespace forewarn::views {
namespace {

// Shapes and marks are both placed in hundredths of the plot, from its top left.
double Across(Plot::Point point) { return 100 * point.x; }
double Down(Plot::Point point) { return 100 * (1 - point.y); }

std::string Shape(std::string_view tag, std::string_view style,
                  const std::vector<Plot::Point>& points) {
  std::string svg = fmt::format(R"(<{} class="{}" points=")", tag, style);
  for (const Plot::Point point : points)
    svg += fmt::format("{:.2f},{:.2f} ", Across(point), Down(point));
  return svg + R"("/>)";
}

}  // namespace

void Plot::Key(std::string_view style, std::string_view text) {
  keys_ += fmt::format(R"(<span class="key"><i class="{}"></i>{}</span>)", style, EscapeHtml(text));
}

void Plot::Line(std::string_view style, const std::vector<Point>& points) {
  shapes_ += Shape("polyline", style, points);
}

void Plot::Area(std::string_view style, const std::vector<Point>& points) {
  shapes_ += Shape("polygon", style, points);
}

void Plot::Box(std::string_view style, Point corner, Point opposite) {
  Area(style, {corner, {corner.x, opposite.y}, opposite, {opposite.x, corner.y}});
}

void Plot::Dot(std::string_view style, Point point, std::string_view tooltip) {
  marks_ += fmt::format(
      R"(<circle class="{}" cx="{:.2f}%" cy="{:.2f}%" r="4.5"><title>{}</title></circle>)", style,
      Across(point), Down(point), EscapeHtml(tooltip));
}

void Plot::Text(std::string_view style, Point point, int dx, int dy, std::string_view text) {
  marks_ += fmt::format(R"(<text class="{}" x="{:.2f}%" y="{:.2f}%" dx="{}" dy="{}">{}</text>)",
                        style, Across(point), Down(point), dx, dy, EscapeHtml(text));
}

void Plot::Label(std::string_view style, Point point, std::string_view text) {
  const bool leftwards = point.x > 0.5;
  Text(fmt::format("label {}{}", style, leftwards ? " end" : ""), point, leftwards ? -8 : 8,
       point.y > 0.9 ? 16 : -7, text);
}

void Plot::TickAcross(double x, std::string_view label, bool minor) {
  Line("grid", {{x, 0}, {x, 1}});
  Text(minor ? "middle minor" : "middle", {x, 0}, 0, 18, label);
}

void Plot::TitleAcross(std::string_view title) { Text("middle", {0.5, 0}, 0, 37, title); }

void Plot::RatesAcross(const RateAxis& axis, std::string_view title) {
  for (int i = 0; i <= axis.steps; ++i) TickAcross(1.0 * i / axis.steps, Percent(i * axis.step));
  TitleAcross(title);
}

void Plot::RatesUp(const RateAxis& axis, std::string_view title) {
  for (int i = 0; i <= axis.steps; ++i) {
    const double y = 1.0 * i / axis.steps;
    Line("grid", {{0, y}, {1, y}});
    Text("end", {0, y}, -8, 4, Percent(i * axis.step));
  }
  Text("", {0, 1}, -40, -14, title);
}

std::string Plot::Html() const {
  return fmt::format(R"(<figure class="{}"><figcaption>{}</figcaption>)"
                     R"(<div class="plot"><svg role="img" aria-label="{}">)"
                     R"(<svg viewBox="0 0 100 100" preserveAspectRatio="none">{}</svg>{})"
                     "</svg></div></figure>",
                     style_, keys_, description_, shapes_, marks_);
}

}  // namespace forewarn::views
