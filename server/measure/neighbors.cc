#include "server/measure/neighbors.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "server/measure/closest_pairs.h"

namespace forewarn {
namespace {

constexpr size_t kNeighborCount = 4;

// Ranks are scaled to [0, 1], where two random ones lie a third apart on average.
constexpr float kMissingDistance = 1.0F / 3;
constexpr float kOtherCategoryDistance = 0.5F;

void AddDistances(const Column& column, float weight, Row query, std::span<float> distances) {
  const uint32_t* codes = column.codes().data();
  const uint32_t own = codes[query];
  if (column.cardinality() < 2 || own == kMissing) return;
  if (!column.numeric()) {
    for (size_t row = 0; row < distances.size(); ++row) {
      distances[row] += codes[row] == own ? 0 : weight * kOtherCategoryDistance;
    }
    return;
  }
  const float step = weight / static_cast<float>(column.cardinality() - 1);
  const auto gap = [&](size_t row) {
    return std::abs(static_cast<float>(static_cast<int32_t>(codes[row] - own))) * step;
  };
  if (column.has_missing()) {
    for (size_t row = 0; row < distances.size(); ++row) {
      distances[row] += codes[row] == kMissing ? weight * kMissingDistance : gap(row);
    }
  } else {
    // Without the choice, the compiler vectorises the loop.
    for (size_t row = 0; row < distances.size(); ++row) distances[row] += gap(row);
  }
}

using Nearest = std::array<std::pair<float, Row>, kNeighborCount>;

// Nearest first, and earlier rows first among equals. Places left over hold kMissing.
Nearest FindNearest(std::span<const float> distances, std::span<const Row> group_of, Row query) {
  Nearest nearest;
  nearest.fill({std::numeric_limits<float>::infinity(), kMissing});
  for (Row row = 0; row < distances.size(); ++row) {
    if (distances[row] >= nearest.back().first || group_of[row] == group_of[query]) continue;
    size_t place = kNeighborCount - 1;
    for (; place > 0 && nearest[place - 1].first > distances[row]; --place) {
      nearest[place] = nearest[place - 1];
    }
    nearest[place] = {distances[row], row};
  }
  return nearest;
}

}  // namespace

std::optional<Disagreement> MeasureDisagreement(const Table& table, std::span<const Row> group_of,
                                                std::span<const float> feature_weights,
                                                const std::stop_token& stop) {
  const std::span<const uint32_t> labels = table.labels().codes();
  std::vector<float> distances(table.row_count());
  std::array<double, kNeighborCount> differing = {};
  std::vector<ClosestPair> pairs;
  for (const Row query : ChooseQueries(table.row_count())) {
    if (stop.stop_requested()) return std::nullopt;
    std::ranges::fill(distances, 0);
    for (size_t f = 0; f < feature_weights.size(); ++f) {
      AddDistances(table.features()[f], feature_weights[f], query, distances);
    }
    const Nearest nearest = FindNearest(distances, group_of, query);
    if (nearest.back().second == kMissing) continue;
    for (size_t k = 0; k < kNeighborCount; ++k) {
      differing[k] += labels[nearest[k].second] != labels[query];
    }
    pairs.push_back({nearest[0].first, labels[nearest[0].second] != labels[query]});
  }
  if (pairs.empty()) return std::nullopt;
  const auto mean = [&](int first, int last) {
    return std::accumulate(&differing[first - 1], differing.data() + last, 0.0) /
           (last - first + 1) / pairs.size();
  };
  return Disagreement{mean(1, 1), mean(3, 4), TightDisagreement(pairs)};
}

}  // namespace forewarn
