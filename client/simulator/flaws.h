#pragma once

#include <span>
#include <vector>

#include "common/random.h"

namespace forewarn {

inline constexpr int kImageSide = 128;
inline constexpr double kMiddle = kImageSide / 2.0;
inline constexpr int kRuleSetCount = 4;

// An elliptical mark on a part's surface. Lengths are in pixels.
struct Flaw {
  double x = 0;
  double y = 0;
  double length = 0;
  double width = 0;
  // The direction of the long axis, in radians.
  double angle = 0;
  // Grey levels above the flawless surface.
  double contrast = 0;
};

// One to eight spots, scratches and stains, which tend to gather.
std::vector<Flaw> DrawFlaws(Random& random);

// Whether a careful operator would reject the part. Each rule set rejects 40% to 55% of parts.
//   1  a large flaw
//   2  a very large flaw, or one of high contrast that is more than a speck
//   3  a very large flaw, a long scratch, or a flaw of fair contrast near the centre
//   4  as 3, or three flaws close together; but faint flaws and those at the border never count
bool IsBad(std::span<const Flaw> flaws, int rule_set);

}  // namespace forewarn
