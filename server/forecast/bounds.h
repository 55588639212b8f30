#pragma once

#include "forewarn/v1/checkpoint.pb.h"

namespace forewarn {

// How often each one-sided bound is meant to hold.
inline constexpr double kConfidence = 0.95;

// Bounds must hold for final errors below this as well as overall.
inline constexpr double kLowError = 0.05;

// A verdict counts as false once the truth is this far on the other side of the target.
inline constexpr double kNearMiss = 0.01;

// A forecast and the distances to its bounds, on the arcsine scale.
struct Band {
  double center = 0;
  double below = 0;
  double above = 0;
};

// The band as rates, and no narrower than counting errors among this many parts allows.
v1::Bounded ToRates(const Band& band, int part_count);

}  // namespace forewarn
