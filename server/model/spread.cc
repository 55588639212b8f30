#include "server/model/spread.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace forewarn {
namespace {

// Each row's place on a feature's axis. Numbers are ranked from 0 to 1. Categories and missing
// values lie at least 1 apart.
std::vector<float> PlacesOn(const Column& column) {
  const float step = column.numeric() ? 1.0F / std::max(column.cardinality(), 1U) : 1;
  std::vector<float> places;
  places.reserve(column.codes().size());
  for (const uint32_t code : column.codes()) places.push_back(code == kMissing ? -1 : code * step);
  return places;
}

}  // namespace

std::vector<size_t> SpreadOut(std::span<const Column> columns, size_t candidate_count,
                              size_t count) {
  std::vector<std::vector<float>> axes;
  for (const Column& column : columns) axes.push_back(PlacesOn(column));

  // Each candidate's city-block distance to the nearest row that was visited; -1 once it is chosen.
  std::vector<float> nearest(candidate_count, std::numeric_limits<float>::max());
  std::vector<float> distances(candidate_count);
  const auto visit = [&](Row row) {
    std::ranges::fill(distances, 0);
    for (const std::vector<float>& axis : axes) {
      const float own = axis[row];
      for (size_t i = 0; i < distances.size(); ++i) {
        distances[i] += std::min(std::abs(axis[i] - own), 1.0F);
      }
    }
    for (size_t i = 0; i < nearest.size(); ++i) nearest[i] = std::min(nearest[i], distances[i]);
  };
  for (Row row = candidate_count; row < axes.front().size(); ++row) visit(row);

  std::vector<size_t> chosen;
  while (chosen.size() < std::min(count, candidate_count)) {
    const auto worth = [&](size_t i) { return nearest[i] * (1 - 1.0 * i / candidate_count); };
    size_t best = 0;
    for (size_t i = 1; i < candidate_count; ++i) best = worth(i) > worth(best) ? i : best;
    visit(best);
    nearest[best] = -1;
    chosen.push_back(best);
  }
  return chosen;
}

}  // namespace forewarn
