// Approximate arithmetic on blocks of a histogram. Highway includes this file once for each
// instruction set.

#if defined(FOREWARN_HISTOGRAM_MATH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOREWARN_HISTOGRAM_MATH_INL_H_
#undef FOREWARN_HISTOGRAM_MATH_INL_H_
#else
#define FOREWARN_HISTOGRAM_MATH_INL_H_
#endif

#include <hwy/highway.h>

#include "server/learners/simd/histograms.h"

HWY_BEFORE_NAMESPACE();
namespace forewarn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, kMaxLanes>;
using IntTag = hn::RebindToSigned<Tag>;
using Floats = hn::Vec<Tag>;
using Ints = hn::Vec<IntTag>;

// The error is below 2e-5, and the result for 0 is finite.
HWY_INLINE Floats Log2(Floats x) {
  const Tag tag;
  const Ints bits = hn::BitCast(IntTag(), x);
  const Floats mantissa = hn::BitCast(
      tag, hn::OrAnd(hn::Set(IntTag(), 0x3f800000), bits, hn::Set(IntTag(), 0x007fffff)));
  const Floats exponent =
      hn::ConvertTo(tag, hn::Sub(hn::ShiftRight<23>(bits), hn::Set(IntTag(), 127)));
  Floats sum = hn::MulAdd(mantissa, hn::Set(tag, 0.04300496F), hn::Set(tag, -0.40251339F));
  sum = hn::MulAdd(mantissa, sum, hn::Set(tag, 1.58947429F));
  sum = hn::MulAdd(mantissa, sum, hn::Set(tag, -3.48987855F));
  sum = hn::MulAdd(mantissa, sum, hn::Set(tag, 5.04785541F));
  return hn::MulAdd(mantissa, sum, hn::Add(exponent, hn::Set(tag, -2.78792621F)));
}

HWY_INLINE Floats XLogX(Floats x) { return hn::Mul(x, Log2(x)); }
HWY_INLINE Floats ToFloats(Ints x) { return hn::ConvertTo(Tag(), x); }
HWY_INLINE float Least(Floats x) { return hn::GetLane(hn::MinOfLanes(Tag(), x)); }

// Each lane's left neighbour; the first lane keeps its own value.
HWY_INLINE Floats Previous(Floats x) {
  static constexpr Lanes<int32_t> kIndexes = {
      {0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14}};
  return hn::TableLookupLanes(x, hn::SetTableIndices(Tag(), kIndexes.data()));
}

// A block's part of a mask of all its feature's edges.
HWY_INLINE uint64_t EdgeMask(hn::Mask<Tag> edges, size_t block) {
  std::array<uint8_t, 8> bits = {};
  hn::StoreMaskBits(Tag(), edges, bits.data());
  return static_cast<uint64_t>(bits[0] | bits[1] << 8) << (block * hn::Lanes(Tag()));
}

// Which of a block's edges end a bin that is only one code wide.
HWY_INLINE hn::Mask<Tag> BinHoldsOneValue(const Histograms::Feature& feature, size_t block) {
  const Floats edges = ToFloats(hn::LoadU(IntTag(), feature.edges + block * hn::Lanes(IntTag())));
  return hn::Le(hn::Sub(edges, Previous(edges)), hn::Set(Tag(), 1));
}

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
