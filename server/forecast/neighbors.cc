#include "server/forecast/neighbors.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "server/table/random.h"

namespace forewarn {
namespace {

// More would make the time grow with the square of the rows, for little more precision.
constexpr uint32_t kMostQueries = 1000;

// Ranks are scaled to [0, 1], where two random ones lie a third apart on average.
constexpr float kMissingDistance = 1.0F / 3;
constexpr float kOtherCategoryDistance = 0.5F;

void AddDistances(const Column& column, Row query, std::span<float> distances) {
  const uint32_t* codes = column.codes().data();
  const uint32_t own = codes[query];
  if (column.cardinality() < 2 || own == kMissing) return;
  if (!column.numeric()) {
    for (size_t row = 0; row < distances.size(); ++row) {
      distances[row] += codes[row] == own ? 0 : kOtherCategoryDistance;
    }
    return;
  }
  const float step = 1 / static_cast<float>(column.cardinality() - 1);
  const auto gap = [&](size_t row) {
    return std::abs(static_cast<float>(static_cast<int32_t>(codes[row] - own))) * step;
  };
  if (column.has_missing()) {
    for (size_t row = 0; row < distances.size(); ++row) {
      distances[row] += codes[row] == kMissing ? kMissingDistance : gap(row);
    }
  } else {
    // Without the choice, the compiler vectorises the loop.
    for (size_t row = 0; row < distances.size(); ++row) distances[row] += gap(row);
  }
}

using Nearest = std::array<std::pair<float, Row>, kNeighborCount>;

// Nearest first, and earlier rows first among equals. Places left over hold kMissing.
Nearest FindNearest(std::span<const float> distances, std::span<const Row> leaders, Row query) {
  Nearest nearest;
  nearest.fill({std::numeric_limits<float>::infinity(), kMissing});
  for (Row row = 0; row < distances.size(); ++row) {
    if (distances[row] >= nearest.back().first || leaders[row] == leaders[query]) continue;
    size_t place = kNeighborCount - 1;
    for (; place > 0 && nearest[place - 1].first > distances[row]; --place) {
      nearest[place] = nearest[place - 1];
    }
    nearest[place] = {distances[row], row};
  }
  return nearest;
}

// How often labels differ that are from `least` to `most` places apart.
double Disagreement(std::span<const uint8_t> labels, size_t least, size_t most) {
  size_t differing = 0;
  size_t pairs = 0;
  for (size_t lag = least; lag <= most && lag < labels.size(); ++lag) {
    pairs += labels.size() - lag;
    for (size_t i = lag; i < labels.size(); ++i) differing += labels[i] != labels[i - lag];
  }
  return pairs > 0 ? static_cast<double>(differing) / pairs : 0;
}

}  // namespace

std::optional<std::array<double, kNeighborCount>> MeasureDisagreement(const Table& table,
                                                                      std::span<const Row> leaders,
                                                                      const std::stop_token& stop) {
  const uint32_t queries = std::min(table.row_count(), kMostQueries);
  const std::span<const uint32_t> labels = table.labels().codes();
  std::vector<float> distances(table.row_count());
  std::array<double, kNeighborCount> rates = {};
  int answered = 0;
  for (uint64_t index = 0; index < queries; ++index) {
    if (stop.stop_requested()) return std::nullopt;
    const Row query = index * table.row_count() / queries;
    std::ranges::fill(distances, 0);
    for (const Column& column : table.features()) AddDistances(column, query, distances);
    const Nearest nearest = FindNearest(distances, leaders, query);
    if (nearest.back().second == kMissing) continue;
    ++answered;
    for (size_t k = 0; k < kNeighborCount; ++k) {
      rates[k] += labels[nearest[k].second] != labels[query];
    }
  }
  if (answered == 0) return std::nullopt;
  for (double& rate : rates) rate /= answered;
  return rates;
}

double MeasureGrain(const Table& table, std::span<const Row> leaders, uint64_t seed) {
  std::vector<Row> rows;
  for (Row row = 0; row < table.row_count(); ++row) {
    if (leaders[row] == row) rows.push_back(row);
  }
  // Equal values must not stay in order of arrival, where labels may come in runs.
  Random(seed).Shuffle(rows);
  std::vector<uint8_t> labels(rows.size());
  std::vector<uint32_t> starts;
  double sum = 0;
  int count = 0;
  for (const Column& column : table.features()) {
    if (!column.numeric()) continue;
    const auto rank = [&](Row row) { return std::min(column.codes()[row], column.cardinality()); };
    starts.assign(column.cardinality() + 2, 0);
    for (const Row row : rows) ++starts[rank(row) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const Row row : rows) labels[starts[rank(row)]++] = table.labels().codes()[row];
    sum += Disagreement(labels, 5, 12) - Disagreement(labels, 1, 1);
    ++count;
  }
  return count > 0 ? sum / count : 0;
}

}  // namespace forewarn
