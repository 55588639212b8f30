#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace forewarn {

// The first class with the highest score apart from `excluded`, or that one if there is no other.
// A rejected part gets this label, and the bounds must count the same one.
inline uint8_t LikeliestOther(std::span<const float> scores, uint8_t excluded) {
  size_t best = excluded;
  for (size_t label = 0; label < scores.size(); ++label) {
    if (label != excluded && (best == excluded || scores[label] > scores[best])) best = label;
  }
  return best;
}

}  // namespace forewarn
