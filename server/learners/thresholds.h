#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "server/table/column.h"

namespace forewarn {

// The side of a threshold that a value exactly on it belongs to.
enum class MidpointGoes { kLeft, kRight };

// The highest number on the left of the midpoint between a numeric column's values with codes
// `below` and `above`. A value within rounding error of the midpoint counts as on it, so that a
// column's unit cannot move a value across.
inline double Midpoint(const Column& column, uint32_t below, uint32_t above, MidpointGoes side) {
  constexpr double kSlack = 1e-7;
  const double low = column.numbers()[below];
  const double high = column.numbers()[above];
  const double share = side == MidpointGoes::kLeft ? 0.5 + kSlack : 0.5 - kSlack;
  const double midpoint = low * (1 - share) + high * share;
  return midpoint < high ? std::max(midpoint, low) : std::nextafter(high, low);
}

// The first code whose number exceeds a threshold between those of `below` and `above`.
inline uint32_t FirstCodeAbove(const Column& column, uint32_t below, uint32_t above,
                               double threshold) {
  const double* numbers = column.numbers().data();
  // A binary search without branches, since it runs at every tree node.
  uint32_t last_left = below;
  for (uint32_t count = above - below; count > 1; count -= count / 2) {
    last_left += numbers[last_left + count / 2] <= threshold ? count / 2 : 0;
  }
  return last_left + 1;
}

}  // namespace forewarn
