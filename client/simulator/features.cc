#include "client/simulator/features.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <string_view>

#include "fmt/format.h"

namespace forewarn {
namespace {

constexpr double kNeighbourhood = 24;

// Measurements of a set of pixels. The defaults stand for an empty set.
struct Region {
  double area = 0;
  double perimeter = 0;
  // The axes of the ellipse with the same second moments.
  double length = 0;
  double width = 0;
  double angle = 0;
  double box_width = 0;
  double box_height = 0;
  double peak = 0;
  double mean = 0;
  double deviation = 0;
  double x = kMiddle;
  double y = kMiddle;
  double centre_distance = kImageSide;
  double border_distance = 0;
  double neighbour_distance = kImageSide;
  // Objects within kNeighbourhood, itself included.
  double neighbours = 0;

  double elongation() const { return area > 0 ? length / width : 0; }
  double PerArea(double amount) const { return area > 0 ? amount / area : 0; }
};

Region MeasureRegion(std::span<const Pixel> pixels) {
  Region region;
  if (pixels.empty()) return region;
  const auto mean = [&](auto value) {
    int64_t sum = 0;
    for (const Pixel& pixel : pixels) sum += value(pixel);
    return static_cast<double>(sum) / pixels.size();
  };
  region.area = pixels.size();
  region.perimeter = std::ranges::count(pixels, true, &Pixel::on_edge);
  region.peak = std::ranges::max(pixels, {}, &Pixel::contrast).contrast;
  region.mean = mean([](const Pixel& p) { return p.contrast; });
  region.deviation = std::sqrt(mean([](const Pixel& p) { return p.contrast * p.contrast; }) -
                               region.mean * region.mean);
  region.x = mean([](const Pixel& p) { return p.x; });
  region.y = mean([](const Pixel& p) { return p.y; });
  region.centre_distance = std::hypot(region.x - kMiddle, region.y - kMiddle);

  // A pixel is a unit square, whose own variance is 1/12.
  const double xx = mean([](const Pixel& p) { return p.x * p.x; }) - region.x * region.x + 1 / 12.0;
  const double yy = mean([](const Pixel& p) { return p.y * p.y; }) - region.y * region.y + 1 / 12.0;
  const double xy = mean([](const Pixel& p) { return p.x * p.y; }) - region.x * region.y;
  const double imbalance = std::hypot(xx - yy, 2 * xy);
  region.length = std::sqrt(8 * (xx + yy + imbalance));
  region.width = std::sqrt(8 * (xx + yy - imbalance));
  region.angle = std::atan2(2 * xy, xx - yy) * 90 / std::numbers::pi;

  const auto [left, right] = std::ranges::minmax(pixels, {}, &Pixel::x);
  const auto [top, bottom] = std::ranges::minmax(pixels, {}, &Pixel::y);
  region.box_width = right.x - left.x + 1;
  region.box_height = bottom.y - top.y + 1;
  region.border_distance = std::min({left.x, top.y, kImageSide - 1 - std::max(right.x, bottom.y)});
  return region;
}

void MeasureNeighbours(std::span<Region> regions) {
  for (Region& region : regions) {
    for (const Region& other : regions) {
      const double distance = std::hypot(other.x - region.x, other.y - region.y);
      region.neighbours += distance < kNeighbourhood;
      if (&other == &region) continue;
      region.neighbour_distance = std::min(region.neighbour_distance, distance);
    }
  }
}

// Calls add(name, subject, value) for each feature, so that names and values cannot drift apart.
template <typename Add>
void VisitFeatures(const std::vector<Object>& objects, Add add) {
  std::vector<Region> regions;
  std::vector<Pixel> all_pixels;
  for (const Object& object : objects) {
    regions.push_back(MeasureRegion(object));
    all_pixels.insert(all_pixels.end(), object.begin(), object.end());
  }
  MeasureNeighbours(regions);
  if (regions.empty()) regions.emplace_back();
  const Region all = MeasureRegion(all_pixels);
  const auto most = [&](auto by) { return std::ranges::max(regions, {}, by); };
  const auto least = [&](auto by) { return std::ranges::min(regions, {}, by); };

  add("count_objects", "", objects.size());
  add("count_densest_cluster", "", most(&Region::neighbours).neighbours);
  add("size_total_area", "", all.area);
  add("size_max_area", "", most(&Region::area).area);
  add("size_mean_area", "", all.area / regions.size());
  add("size_max_length", "", most(&Region::length).length);
  add("contrast_peak", "", all.peak);
  add("contrast_mean", "", all.mean);
  add("contrast_deviation", "", all.deviation);
  add("contrast_max_mean", "", most(&Region::mean).mean);
  add("shape_max_elongation", "", most(&Region::elongation).elongation());
  add("shape_edge_share", "", all.PerArea(all.perimeter));
  add("position_x", "", all.x);
  add("position_y", "", all.y);
  add("position_spread", "", std::hypot(all.length, all.width) / 4);
  add("position_nearest_centre", "", least(&Region::centre_distance).centre_distance);
  add("position_closest_pair", "", least(&Region::neighbour_distance).neighbour_distance);

  const auto add_object = [&](std::string_view subject, const Region& object) {
    add("size_area", subject, object.area);
    add("size_perimeter", subject, object.perimeter);
    add("size_length", subject, object.length);
    add("size_width", subject, object.width);
    add("size_box_width", subject, object.box_width);
    add("size_box_height", subject, object.box_height);
    add("contrast_peak", subject, object.peak);
    add("contrast_mean", subject, object.mean);
    add("contrast_deviation", subject, object.deviation);
    add("shape_elongation", subject, object.elongation());
    add("shape_angle", subject, object.angle);
    add("shape_edge_share", subject, object.PerArea(object.perimeter));
    add("shape_box_ratio", subject, object.PerArea(object.box_width * object.box_height));
    add("position_x", subject, object.x);
    add("position_y", subject, object.y);
    add("position_to_centre", subject, object.centre_distance);
    add("position_to_border", subject, object.border_distance);
    add("position_to_neighbour", subject, object.neighbour_distance);
    add("count_neighbours", subject, object.neighbours);
  };
  add_object("_of_largest", most(&Region::area));
  add_object("_of_starkest", most(&Region::mean));
  add_object("_of_central", least(&Region::centre_distance));
}

}  // namespace

std::vector<std::string> FeatureNames() {
  std::vector<std::string> names;
  VisitFeatures({}, [&](std::string_view name, std::string_view subject, double /*value*/) {
    names.push_back(fmt::format("{}{}", name, subject));
  });
  return names;
}

std::vector<double> MeasureFeatures(const Image& image) {
  std::vector<double> values;
  values.reserve(kAllFeatureCount);
  VisitFeatures(FindObjects(image), [&](std::string_view, std::string_view, double value) {
    // Adding zero turns -0 into 0.
    values.push_back(std::round(value * 1000) / 1000 + 0.0);
  });
  return values;
}

}  // namespace forewarn
