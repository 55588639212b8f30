#pragma once

#include <array>
#include <cstdint>

// Four floats, which every processor computes on at once and with the same rounding.
namespace forewarn {

using Quad = float __attribute__((vector_size(16)));
using IntQuad = int32_t __attribute__((vector_size(16)));

inline Quad QuadOf(float value) { return Quad{value, value, value, value}; }
inline Quad LoadQuad(const float* values) {
  return Quad{values[0], values[1], values[2], values[3]};
}
inline float SumOf(Quad quad) { return (quad[0] + quad[2]) + (quad[1] + quad[3]); }
inline Quad Larger(Quad a, Quad b) { return a > b ? a : b; }
inline Quad Smaller(Quad a, Quad b) { return a < b ? a : b; }

inline std::array<Quad, 4> Transposed(const Quad* rows) {
  const Quad front01 = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
  const Quad back01 = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
  const Quad front23 = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
  const Quad back23 = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
  return {__builtin_shufflevector(front01, front23, 0, 1, 4, 5),
          __builtin_shufflevector(front01, front23, 2, 3, 6, 7),
          __builtin_shufflevector(back01, back23, 0, 1, 4, 5),
          __builtin_shufflevector(back01, back23, 2, 3, 6, 7)};
}

}  // namespace forewarn
