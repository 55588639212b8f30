#include "server/table/near_copies.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "common/random.h"

namespace forewarn {
namespace {

// Consecutive pairs of rows are compared with lagged pairs, which are this many rows apart. Those
// are different parts, but mostly share a lot, a shift and a run of one label. Against random
// pairs, a whole lot would look like one part.
constexpr uint32_t kShortestLag = 20;
constexpr uint32_t kLongestLag = 50;
constexpr uint32_t kLaggedPairsPerRow = 2;

// A distance scores 1 for each consecutive pair within it, and loses kLaggedPairCost for each
// lagged pair. The score thus rises while consecutive pairs are five times as likely as lagged
// ones. Shuffled rows score kConvincingScore in fewer than one table in 100,000.
constexpr double kLaggedPairCost = 5.0 / kLaggedPairsPerRow;
constexpr double kConvincingScore = 11;

// The share of pairs of different parts that Widen may link.
constexpr double kMostFalseLinks = 0.02;

// The most that one column adds to a distance, in units of its mean difference, so that no column
// or outlier decides alone.
constexpr double kLargestDifference = 2;

struct Pair {
  Row first = 0;
  Row second = 0;
  double distance = 0;

  bool consecutive() const { return second == first + 1; }
};

std::vector<Pair> ChoosePairs(const Table& table) {
  const auto parts = table.parts().codes();
  std::vector<Pair> pairs;
  Random random(0);
  for (Row row = 1; row < table.row_count(); ++row) {
    if (parts[row] != kMissing || parts[row - 1] != kMissing) continue;
    pairs.push_back({.first = row - 1, .second = row});
    // Each draw has its own range of lags, since a pair drawn twice would count twice.
    constexpr uint32_t kLagsPerDraw = (kLongestLag - kShortestLag) / kLaggedPairsPerRow;
    for (uint32_t draw = 0; draw < kLaggedPairsPerRow; ++draw) {
      const uint32_t lag = kShortestLag + draw * kLagsPerDraw + random.Below(kLagsPerDraw);
      pairs.push_back({.first = row, .second = (row + lag) % table.row_count()});
    }
  }
  return pairs;
}

void AddDistances(const Column& column, std::vector<Pair>& pairs) {
  const auto codes = column.codes();
  const auto numbers = column.numbers();
  // Negative where the values differ but have no numeric difference.
  std::vector<double> differences(pairs.size());
  double lagged_sum = 0;
  double lagged_count = 0;
  for (size_t i = 0; i < pairs.size(); ++i) {
    const auto [low, high] = std::minmax(codes[pairs[i].first], codes[pairs[i].second]);
    if (low != high && (!column.numeric() || high == kMissing)) {
      differences[i] = -1;
      continue;
    }
    // Halved, so that the largest finite numbers do not overflow.
    if (low != high) differences[i] = numbers[high] / 2 - numbers[low] / 2;
    if (pairs[i].consecutive()) continue;
    lagged_sum += differences[i] / pairs.size();
    ++lagged_count;
  }
  const double unit = lagged_count > 0 ? lagged_sum * (pairs.size() / lagged_count) : 0;
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (differences[i] == 0) continue;
    pairs[i].distance += differences[i] < 0 || unit == 0
                             ? kLargestDifference
                             : std::min(differences[i] / unit, kLargestDifference);
  }
}

// The distance that best tells consecutive pairs from lagged ones, if any does convincingly.
std::optional<double> NearDistance(std::vector<Pair>& pairs) {
  std::ranges::sort(pairs, {}, &Pair::distance);
  std::optional<double> near;
  double best_score = kConvincingScore;
  double score = 0;
  for (size_t i = 0; i < pairs.size(); ++i) {
    score += pairs[i].consecutive() ? 1 : -kLaggedPairCost;
    const bool last_of_tie = i + 1 == pairs.size() || pairs[i + 1].distance > pairs[i].distance;
    if (last_of_tie && score >= best_score) {
      best_score = score;
      near = pairs[i].distance;
    }
  }
  return near;
}

// A missed link leaks a label, while a false one only merges two parts. The distance is therefore
// widened, up to double, as long as few lagged pairs come within it. The pairs must be sorted by
// distance.
double Widen(double near, std::span<const Pair> pairs) {
  double lagged_left =
      kMostFalseLinks * pairs.size() * kLaggedPairsPerRow / (kLaggedPairsPerRow + 1);
  for (const Pair& pair : pairs) {
    if (pair.distance > 2 * near) break;
    if (!pair.consecutive() && --lagged_left < 0) {
      return std::max(near, std::nextafter(pair.distance, 0.0));
    }
  }
  return 2 * near;
}

}  // namespace

std::vector<bool> FindNearCopies(const Table& table) {
  std::vector<bool> repeats_previous(table.row_count());
  if (table.row_count() <= kLongestLag) return repeats_previous;
  std::vector<Pair> pairs = ChoosePairs(table);
  for (const Column& column : table.features()) AddDistances(column, pairs);
  const std::optional<double> near = NearDistance(pairs);
  if (!near) return repeats_previous;

  const double max_distance = Widen(*near, pairs);
  for (const Pair& pair : pairs) {
    if (pair.distance > max_distance) break;
    if (pair.consecutive()) repeats_previous[pair.second] = true;
  }
  // A slowly changing signal links every row to the next. Long chains are cut up, so that such a
  // table still has groups to divide among the folds.
  uint32_t run = 0;
  for (Row row = 0; row < table.row_count(); ++row) {
    run = repeats_previous[row] ? (run + 1) % kLongestLag : 0;
    repeats_previous[row] = run > 0;
  }
  return repeats_previous;
}

}  // namespace forewarn
