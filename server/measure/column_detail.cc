#include "server/measure/column_detail.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "common/random.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

constexpr size_t kMostLag = 16;

// A feature that says nothing alone may still matter together with others.
constexpr double kLeastRelevance = 0.02;

// How often the labels in a sequence differ, by how many places apart they are.
class Lags {
 public:
  explicit Lags(std::span<const uint8_t> labels) {
    for (size_t lag = 1; lag <= kMostLag && lag < labels.size(); ++lag) {
      uint32_t differing = 0;
      for (size_t i = lag; i < labels.size(); ++i) differing += labels[i] != labels[i - lag];
      differing_[lag] = differing;
      pairs_[lag] = labels.size() - lag;
    }
  }

  double Disagreement(size_t least, size_t most) const {
    const auto sum = [&](const Counts& counts) {
      return std::accumulate(&counts[least], &counts[most] + 1, 0.0);
    };
    return sum(differing_) / std::max(1.0, sum(pairs_));
  }

 private:
  using Counts = std::array<uint32_t, kMostLag + 1>;
  Counts differing_ = {};
  Counts pairs_ = {};
};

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

ColumnDetail MeasureColumnDetail(const Table& table, std::span<const Row> group_of, uint64_t seed) {
  std::vector<Row> rows = ListGroups(group_of);
  // Equal values must not stay in order of arrival, where labels may come in runs.
  Random(seed).Shuffle(rows);
  const double chance = ChanceDisagreement(table.labels(), rows);
  ColumnDetail detail;
  int numeric_count = 0;
  for (const Column& column : table.features()) {
    const Lags lags(LabelsAlong(column, table.labels(), rows));
    detail.relevance.push_back(kLeastRelevance +
                               std::sqrt(std::max(0.0, chance - lags.Disagreement(1, kMostLag))));
    if (!column.numeric()) continue;
    detail.grain += lags.Disagreement(5, 12) - lags.Disagreement(1, 1);
    ++numeric_count;
  }
  detail.grain /= std::max(1, numeric_count);
  return detail;
}

}  // namespace forewarn
