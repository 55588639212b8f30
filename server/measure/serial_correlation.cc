#include "server/measure/serial_correlation.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace forewarn {

// Both measures are 1 less the ratio of two mean distances: between neighbours, and between any two
// rows. The distance is the squared gap in rank, or 1 between different categories.
double SerialCorrelation(const Column& column, std::span<const uint32_t> group_of) {
  const std::span<const uint32_t> codes = column.codes();
  std::vector<double> counts(column.cardinality());
  double known = 0;
  double pairs = 0;
  double between_neighbors = 0;
  for (Row row = 0; row < codes.size(); ++row) {
    if (codes[row] == kMissing) continue;
    ++counts[codes[row]];
    ++known;
    if (row == 0 || codes[row - 1] == kMissing) continue;
    if (group_of[row] != kMissing && group_of[row] == group_of[row - 1]) continue;
    const double gap = 1.0 * codes[row] - codes[row - 1];
    between_neighbors += column.numeric() ? gap * gap : gap != 0;
    ++pairs;
  }

  double sum = 0;
  double squares = 0;
  double equal_pairs = 0;
  for (size_t code = 0; code < counts.size(); ++code) {
    sum += counts[code] * code;
    squares += counts[code] * code * code;
    equal_pairs += counts[code] * counts[code];
  }
  const double between_all =
      column.numeric() ? 2 * (known * squares - sum * sum) : known * known - equal_pairs;
  if (pairs == 0 || between_all <= 0) return 0;
  const double correlation =
      1 - (between_neighbors / pairs) / (between_all / (known * (known - 1)));
  // Gaps leave fewer pairs, so chance gives larger values. This shrinks them to a full column's.
  return correlation * known / codes.size();
}

}  // namespace forewarn
