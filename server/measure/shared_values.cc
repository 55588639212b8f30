#include "server/measure/shared_values.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "server/measure/closest_pairs.h"

namespace forewarn {
namespace {

// Of a column in which no value repeats: too high for any plan to give duplicates.
constexpr double kEntropyWithoutTies = 30;

// How many rows have each of a column's values. Being missing is a value too, the last.
std::vector<uint32_t> CountValues(const Column& column) {
  std::vector<uint32_t> counts(column.cardinality() + 1);
  for (const uint32_t code : column.codes()) ++counts[std::min(code, column.cardinality())];
  return counts;
}

// Rényi's collision entropy: how unlikely two rows are to have the same value.
double CollisionEntropy(std::span<const uint32_t> counts, double row_count) {
  double pairs = 0;
  for (const double count : counts) pairs += count * (count - 1);
  return pairs > 0 ? std::log(row_count * (row_count - 1) / pairs) : kEntropyWithoutTies;
}

// Adds the surprise of the query's value to the rows that share it, and returns it.
float AddSurprise(const Column& column, std::span<const uint32_t> counts, Row query,
                  std::span<float> shared) {
  const uint32_t* codes = column.codes().data();
  const uint32_t own = codes[query];
  const uint32_t count = counts[std::min(own, column.cardinality())];
  const auto surprise = static_cast<float>(std::log(1.0 * shared.size() / count));
  if (count == 1) return surprise;
  for (size_t row = 0; row < shared.size(); ++row) shared[row] += codes[row] == own ? surprise : 0;
  return surprise;
}

}  // namespace

SharedValues MeasureSharedValues(const Table& table, std::span<const Row> group_of,
                                 const std::stop_token& stop) {
  SharedValues result;
  std::vector<std::vector<uint32_t>> counts;
  for (const Column& column : table.features()) {
    counts.push_back(CountValues(column));
    result.log_combinations += CollisionEntropy(counts.back(), table.row_count());
  }
  const std::span<const uint32_t> labels = table.labels().codes();
  std::vector<float> shared(table.row_count());
  std::vector<ClosestPair> pairs;
  double duplicates = 0;
  double differing_duplicates = 0;
  for (const Row query : ChooseQueries(table.row_count())) {
    if (stop.stop_requested()) break;
    std::ranges::fill(shared, 0);
    float all = 0;
    for (size_t f = 0; f < counts.size(); ++f) {
      all += AddSurprise(table.features()[f], counts[f], query, shared);
    }
    Row closest = query;
    float most = 0;
    for (Row row = 0; row < shared.size(); ++row) {
      if (shared[row] <= most || group_of[row] == group_of[query]) continue;
      closest = row;
      most = shared[row];
    }
    // A row that shares no value is no sign that labels can be looked up.
    const bool labels_differ = closest == query || labels[closest] != labels[query];
    pairs.push_back({-most, labels_differ});
    if (most < all) continue;
    ++duplicates;
    differing_duplicates += labels_differ;
  }
  result.disagreement = TightDisagreement(pairs);
  // Where chance should have given duplicates and there are none, the table lists each combination
  // once.
  const double expected =
      pairs.size() * -std::expm1(-std::exp(-result.log_combinations) * table.row_count());
  // Laplace's rule keeps a few agreeing duplicates from proving that all would.
  result.duplicate_disagreement = (differing_duplicates + 1) / (std::max(duplicates, expected) + 2);
  return result;
}

}  // namespace forewarn
