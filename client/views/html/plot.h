#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/views/curve_chart.h"

namespace forewarn::views {

// A chart in inline SVG. Its plot stretches to any width, while its text, dots and strokes keep
// their size. A `style` is a list of the style sheet's classes.
class Plot {
 public:
  // From 0 to 1, rightwards and upwards. Lines and areas are cut off outside that.
  struct Point {
    double x = 0;
    double y = 0;
  };

  explicit Plot(std::string_view description, std::string_view style = "")
      : description_(description), style_(style) {}

  // An entry of the legend.
  void Key(std::string_view style, std::string_view text);

  void Line(std::string_view style, const std::vector<Point>& points);
  void Area(std::string_view style, const std::vector<Point>& points);
  void Box(std::string_view style, Point corner, Point opposite);
  void Dot(std::string_view style, Point point, std::string_view tooltip);

  // The offsets are in pixels, rightwards and downwards.
  void Text(std::string_view style, Point point, int dx, int dy, std::string_view text);

  // Text beside a point, on the side that has more room.
  void Label(std::string_view style, Point point, std::string_view text);

  // A minor tick loses its label where the plot is narrow.
  void TickAcross(double x, std::string_view label, bool minor = false);
  void TitleAcross(std::string_view title);
  void RatesAcross(const RateAxis& axis, std::string_view title);
  void RatesUp(const RateAxis& axis, std::string_view title);

  std::string Html() const;

 private:
  std::string description_;
  std::string style_;
  std::string keys_;
  std::string shapes_;
  std::string marks_;
};

}  // namespace forewarn::views
