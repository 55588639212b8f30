#include "server/measure/evidence/altered_copies.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <vector>

#include "common/random.h"
#include "server/table/groups.h"

namespace forewarn {
namespace {

// Of each label, this many rows are compared with all its others.
constexpr size_t kProbes = 48;

// Only fine measurements count, since coarse values cluster and line up by themselves. A few dozen
// of them say as much as all.
constexpr uint32_t kLeastFineValues = 100;
constexpr size_t kFewestFineColumns = 3;
constexpr size_t kMostFineColumns = 32;

// A label is reported if this share of its probes are copies. Real samples often come in close
// pairs, but seldom in lines.
constexpr double kLeastJitteredShare = 0.7;
constexpr double kLeastInterpolatedShare = 0.15;
// The same in the fewest columns that can show a line, where chance does most.
constexpr double kLeastShareInFewColumns = 0.4;

// Copies are this many times closer to one another than to any other row.
constexpr double kLeastGap = 1.5;
// Chance leaves such a gap once in e to the power of this.
constexpr double kGapSurprise = 6;
// A label with fewer clusters than this simply has several kinds.
constexpr size_t kFewestOriginals = 8;
constexpr size_t kMostCopies = 100;

// The ends of an interpolated row's line are sought among this many neighbours.
constexpr size_t kLineNeighbors = 64;
// How far a row may lie from the line, as a share of the line's length. Rounding needs some room.
constexpr double kOnLine = 0.02;
constexpr double kCloserThanChance = 5;

using Point = std::span<const float>;

float Distance(Point first, Point second) {
  float distance = 0;
  for (size_t c = 0; c < first.size(); ++c) distance += std::abs(first[c] - second[c]);
  return distance;
}

// Some rows' fine measurements, each in units of its mean deviation among them. Missing values are
// at the mean.
class Points {
 public:
  Points(std::span<const Column* const> columns, std::span<const Row> rows)
      : width_(columns.size()), values_(rows.size() * width_) {
    for (size_t c = 0; c < width_; ++c) {
      const auto codes = columns[c]->codes();
      const auto numbers = columns[c]->numbers();
      // Divided first, so that the largest finite numbers do not overflow.
      const auto value = [&](Row row) { return numbers[codes[row]] / 4 / rows.size(); };
      double present = 0;
      double sum = 0;
      for (const Row row : rows) {
        if (codes[row] == kMissing) continue;
        ++present;
        sum += value(row);
      }
      const auto offset = [&](Row row) {
        return codes[row] == kMissing ? 0 : value(row) - sum / present;
      };
      double deviations = 0;
      for (const Row row : rows) deviations += std::abs(offset(row));
      for (size_t i = 0; i < rows.size() && deviations > 0; ++i) {
        values_[i * width_ + c] = offset(rows[i]) / deviations * present;
      }
    }
  }

  size_t size() const { return values_.size() / width_; }
  Point operator[](size_t i) const { return {&values_[i * width_], width_}; }

 private:
  size_t width_;
  std::vector<float> values_;
};

struct NearPoint {
  float distance = 0;
  uint32_t index = 0;

  auto operator<=>(const NearPoint&) const = default;
};

// The nearest other points, nearest first. Equal ones are a matter for the exact copies.
std::vector<NearPoint> NearestPoints(const Points& points, size_t probe, size_t count) {
  std::vector<NearPoint> near;
  for (uint32_t i = 0; i < points.size(); ++i) {
    const float distance = Distance(points[probe], points[i]);
    if (distance > 0) near.push_back({distance, i});
  }
  const auto end = near.begin() + std::min(count, near.size());
  std::nth_element(near.begin(), end, near.end());
  near.erase(end, near.end());
  std::ranges::sort(near);
  return near;
}

// How many of the nearest points are set apart from the rest by a gap. Among points that fill d
// dimensions, the gap after the k-th exceeds a ratio r with the chance r^(-k d). The points beyond
// the gap give d.
size_t CountCopies(std::span<const NearPoint> near, size_t point_count) {
  for (size_t k = std::min(kMostCopies + 1, point_count / kFewestOriginals); k-- > 1;) {
    const size_t beyond = 4 * (k + 1);
    if (beyond > near.size() || near[k].distance < kLeastGap * near[k - 1].distance) continue;
    const double gap = std::log(near[k].distance / near[k - 1].distance);
    const double growth = std::log(near[beyond - 1].distance / near[k].distance) / std::log(4);
    if (k * gap > kGapSurprise * growth) return k;
  }
  return 0;
}

// How far a point is from the line between two others, as a share of that line's length. It is 1
// near the ends, where every line passes close by.
double OffLine(Point point, Point from, Point to) {
  const double length = Distance(from, to);
  const double along = Distance(from, point) / length;
  if (along < 0.1 || along > 0.9) return 1;
  double off = 0;
  for (size_t c = 0; c < point.size(); ++c) {
    off += std::abs(from[c] + along * (to[c] - from[c]) - point[c]);
  }
  return off / length;
}

// The least OffLine among the pairs of neighbours that the point lies between.
double OffNearestLine(Point point, const Points& points, std::span<const NearPoint> near) {
  // The ends of a line lie on opposite sides of the point, which rules out most pairs at once.
  std::vector<std::bitset<kMostFineColumns>> above(near.size());
  std::vector<std::bitset<kMostFineColumns>> below(near.size());
  // Rounded values that differ in only a few columns line up by chance.
  const size_t fewest_differing = std::clamp(
      3 * point.size() / 4, std::min(kFewestFineColumns + 1, point.size()), point.size());
  double least = 1;
  for (size_t i = 0; i < near.size(); ++i) {
    const Point end = points[near[i].index];
    for (size_t c = 0; c < point.size(); ++c) {
      above[i][c] = end[c] > point[c];
      below[i][c] = end[c] < point[c];
    }
    for (size_t j = 0; j < i; ++j) {
      if ((above[i] & above[j]).any() || (below[i] & below[j]).any()) continue;
      if ((above[j] | below[j]).count() < fewest_differing) continue;
      least = std::min(least, OffLine(point, points[near[j].index], end));
    }
  }
  return least;
}

// Where points fill few dimensions, some line passes close to any of them. The probe is therefore
// compared with a spot a little way off, towards a distant neighbour.
bool IsInterpolated(Point probe, const Points& points, std::span<const NearPoint> near) {
  near = near.first(std::min(near.size(), kLineNeighbors));
  const double off = OffNearestLine(probe, points, near);
  if (off > kOnLine) return false;
  std::vector<float> spot(probe.begin(), probe.end());
  const Point distant = points[near.back().index];
  for (size_t c = 0; c < spot.size(); ++c) spot[c] += (distant[c] - spot[c]) / 10;
  return OffNearestLine(spot, points, near) > kCloserThanChance * std::max(off, 1e-5);
}

// `rows` are those of one label, one for each group.
std::optional<v1::AlteredCopies> ExamineLabel(std::span<const Column* const> columns,
                                              std::vector<Row> rows) {
  if (rows.size() < kProbes) return std::nullopt;
  Random(0).Shuffle(rows);
  const Points points(columns, rows);
  double jittered = 0;
  double originals = 0;
  double interpolated = 0;
  for (size_t probe = 0; probe < kProbes; ++probe) {
    const std::vector<NearPoint> near = NearestPoints(points, probe, 4 * (kMostCopies + 1));
    const size_t copies = CountCopies(near, points.size());
    jittered += copies > 0;
    originals += 1.0 / (copies + 1);
    interpolated += IsInterpolated(points[probe], points, near);
  }
  v1::AlteredCopies found;
  found.set_part_count(rows.size());
  const bool few_columns = columns.size() <= kFewestFineColumns + 1;
  if (interpolated >= (few_columns ? kLeastShareInFewColumns : kLeastInterpolatedShare) * kProbes) {
    found.set_interpolated(true);
    originals = kProbes - interpolated;
  } else if (jittered < kLeastJitteredShare * kProbes) {
    return std::nullopt;
  }
  found.set_distinct_part_count(std::lround(originals / kProbes * rows.size()));
  return found;
}

std::vector<const Column*> FineColumns(const Table& table) {
  std::vector<const Column*> columns;
  for (const Column& column : table.features()) {
    if (column.numeric() &&
        column.cardinality() >= std::min(kLeastFineValues, table.row_count() / 2))
      columns.push_back(&column);
  }
  Random(0).Shuffle(columns);
  columns.resize(std::min(columns.size(), kMostFineColumns));
  return columns;
}

}  // namespace

std::optional<v1::AlteredCopies> FindAlteredCopies(const Table& table,
                                                   std::span<const Row> group_of) {
  const std::vector<const Column*> columns = FineColumns(table);
  if (columns.size() < kFewestFineColumns) return std::nullopt;
  std::vector<std::vector<Row>> rows_by_label(table.class_count());
  for (const Row row : ListGroups(group_of)) {
    rows_by_label[table.labels().codes()[row]].push_back(row);
  }
  const auto surplus = [](const v1::AlteredCopies& copies) {
    return copies.part_count() - copies.distinct_part_count();
  };
  std::optional<v1::AlteredCopies> worst;
  for (uint32_t label = 0; label < table.class_count(); ++label) {
    const auto found = ExamineLabel(columns, std::move(rows_by_label[label]));
    if (!found || (worst && surplus(*found) <= surplus(*worst))) continue;
    worst = found;
    worst->set_label(table.labels().categories().text(label));
  }
  return worst;
}

}  // namespace forewarn
