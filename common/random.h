#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <utility>

namespace forewarn {

// SplitMix64 (Steele, Lea and Flood 2014). The standard shuffles and distributions differ between
// library versions, which would change stored results, and their engines are too slow to seed at
// every tree node.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  // Uniform from 0 to bound - 1.
  uint32_t Below(uint32_t bound) { return ((Next() >> 32) * bound) >> 32; }

  // Uniform in [0, 1).
  double Unit() { return static_cast<double>(Next() >> 11) * 0x1p-53; }

  template <typename Range>
  void Shuffle(Range&& items) {
    for (size_t i = std::size(items); i > 1; --i) std::swap(items[i - 1], items[Below(i)]);
  }

 private:
  uint64_t state_;
};

// The seed of whatever stands at a position below `seed`, such as a repeat, a fit or a branch.
// Seeds that follow from positions keep results independent of the order of work.
inline uint64_t DeriveSeed(uint64_t seed, uint64_t position) {
  return Random(seed ^ ((position + 1) * 0xd6e8feb86659fd93)).Next();
}

// The same for a name. Stations store such values, so this must never change.
inline uint64_t DeriveSeedFromText(uint64_t seed, std::string_view text) {
  for (const char letter : text) seed = DeriveSeed(seed, static_cast<uint8_t>(letter));
  return seed;
}

}  // namespace forewarn
