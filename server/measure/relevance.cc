#include "server/measure/relevance.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/random.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

constexpr size_t kMostLag = 16;

// A feature that says nothing alone may still matter together with others.
constexpr double kLeastRelevance = 0.02;

// How often two labels differ that are at most kMostLag places apart in the sequence.
double NearbyDisagreement(std::span<const uint8_t> labels) {
  double differing = 0;
  double pairs = 0;
  for (size_t lag = 1; lag <= kMostLag && lag < labels.size(); ++lag) {
    uint32_t count = 0;
    for (size_t i = lag; i < labels.size(); ++i) count += labels[i] != labels[i - lag];
    differing += count;
    pairs += labels.size() - lag;
  }
  return differing / std::max(1.0, pairs);
}

// The rows' labels in the order of their codes, missing values last.
std::vector<uint8_t> LabelsAlong(const Column& column, const Column& labels,
                                 std::span<const Row> rows) {
  const auto rank = [&](Row row) { return std::min(column.codes()[row], column.cardinality()); };
  std::vector<uint32_t> starts(column.cardinality() + 2);
  for (const Row row : rows) ++starts[rank(row) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<uint8_t> sorted(rows.size());
  for (const Row row : rows) sorted[starts[rank(row)]++] = labels.codes()[row];
  return sorted;
}

// How often two of the rows, drawn at random, differ in label.
double ChanceDisagreement(const Column& labels, std::span<const Row> rows) {
  std::vector<double> counts(labels.cardinality());
  double agreeing = 0;
  for (const Row row : rows) agreeing += counts[labels.codes()[row]]++;
  return 1 - 2 * agreeing / std::max(1.0, rows.size() * (rows.size() - 1.0));
}

}  // namespace

std::vector<float> MeasureRelevance(const Table& table, std::span<const Row> group_of,
                                    uint64_t seed) {
  std::vector<Row> rows = ListGroups(group_of);
  // Equal values must not stay in order of arrival, where labels may come in runs.
  Random(seed).Shuffle(rows);
  const double chance = ChanceDisagreement(table.labels(), rows);
  std::vector<float> relevance;
  for (const Column& column : table.features()) {
    const double nearby = NearbyDisagreement(LabelsAlong(column, table.labels(), rows));
    relevance.push_back(kLeastRelevance + std::sqrt(std::max(0.0, chance - nearby)));
  }
  return relevance;
}

}  // namespace forewarn
