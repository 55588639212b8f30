#pragma once

#include <cstdint>
#include <span>

namespace forewarn {

// Something that must hold of the campaigns on a generated line.
struct Scenario {
  const char* name;
  const char* failure;
  // The share of campaigns that may fail.
  double allowance;
  // Draws a campaign of about `sample_count` samples, a multiple of 100 from 400 up.
  bool (*fails)(uint64_t seed, int sample_count);
};

std::span<const Scenario> Scenarios();

}  // namespace forewarn
