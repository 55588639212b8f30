#include "server/learners/simd/panel_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/learners/simd/panel_math.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace forewarn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void SubtractProduct(const float* left, const float* right, size_t depth, float* tile) {
  constexpr hn::CappedTag<float, 16> kTag;
  constexpr size_t kLanes = hn::MaxLanes(kTag);
  // Only processors with the widest vectors have the registers for two vectors of each row.
  constexpr size_t kVectors = kLanes == 16 ? 2 : 1;
  for (size_t column = 0; column < kPanelWidth; column += kVectors * kLanes) {
    hn::Vec<decltype(kTag)> sums[kTileHeight][kVectors];
    for (auto& row : sums) {
      for (auto& sum : row) sum = hn::Zero(kTag);
    }
    for (size_t k = 0; k < depth; ++k) {
      for (size_t v = 0; v < kVectors; ++v) {
        const auto values = hn::LoadU(kTag, right + k * kPanelWidth + column + v * kLanes);
        for (size_t i = 0; i < kTileHeight; ++i) {
          const auto factor = hn::Set(kTag, left[k * kPanelWidth + i]);
          sums[i][v] = hn::Add(sums[i][v], hn::Mul(factor, values));
        }
      }
    }
    for (size_t i = 0; i < kTileHeight; ++i) {
      for (size_t v = 0; v < kVectors; ++v) {
        float* place = tile + i * kPanelWidth + column + v * kLanes;
        hn::StoreU(hn::Sub(hn::LoadU(kTag, place), sums[i][v]), kTag, place);
      }
    }
  }
}

void StoreFixedPoint(const float* tile, size_t stride, uint16_t* rows) {
  const hn::CappedTag<float, 16> tag;
  const hn::Rebind<uint16_t, decltype(tag)> short_tag;
  const hn::RebindToSigned<decltype(tag)> int_tag;
  for (size_t i = 0; i < kTileSize; i += hn::Lanes(tag)) {
    const auto value = hn::Min(hn::LoadU(tag, tile + i), hn::Set(tag, 1));
    const auto scaled = hn::Add(hn::Mul(value, hn::Set(tag, kFixedPointOne)), hn::Set(tag, 0.5F));
    hn::StoreU(hn::DemoteTo(short_tag, hn::ConvertTo(int_tag, scaled)), short_tag,
               rows + i / kPanelWidth * stride + i % kPanelWidth);
  }
}

void AddMultiple(float factor, const uint16_t* values, size_t count, float* sums) {
  const hn::CappedTag<float, 16> tag;
  const hn::Rebind<uint16_t, decltype(tag)> short_tag;
  const hn::RebindToSigned<decltype(tag)> int_tag;
  for (size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const auto value = hn::ConvertTo(tag, hn::PromoteTo(int_tag, hn::LoadU(short_tag, values + i)));
    hn::StoreU(hn::Add(hn::LoadU(tag, sums + i), hn::Mul(hn::Set(tag, factor), value)), tag,
               sums + i);
  }
}

template <typename FloatTag>
HWY_INLINE void RaiseVector(FloatTag tag, float* values) {
  // Adding this rounds to a whole number and leaves it, as a biased exponent, in the lowest bits.
  const auto rounder = hn::Set(tag, 0x1.8p23F + 127);
  const auto exponent = hn::Neg(hn::Min(hn::LoadU(tag, values), hn::Set(tag, kMostHalvings)));
  const auto rounded = hn::Add(exponent, rounder);
  const auto rest = hn::Sub(exponent, hn::Sub(rounded, rounder));
  // Taylor's series, whose coefficients are (ln 2)^n / n!.
  auto sum = hn::Set(tag, 1.5403530e-4F);
  for (const float term :
       {1.3333558e-3F, 9.6181291e-3F, 5.5504109e-2F, 0.24022651F, 0.69314718F, 1.0F}) {
    sum = hn::Add(hn::Mul(sum, rest), hn::Set(tag, term));
  }
  const auto power = hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<FloatTag>(), rounded));
  hn::StoreU(hn::Mul(sum, hn::BitCast(tag, power)), tag, values);
}

void RaiseHalfTo(float* values, size_t count) {
  const hn::ScalableTag<float> wide;
  const hn::CappedTag<float, 4> narrow;
  size_t i = 0;
  for (; i + hn::Lanes(wide) <= count; i += hn::Lanes(wide)) RaiseVector(wide, values + i);
  for (; i < count; i += hn::Lanes(narrow)) RaiseVector(narrow, values + i);
}

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace forewarn {

HWY_EXPORT(SubtractProduct);
HWY_EXPORT(StoreFixedPoint);
HWY_EXPORT(AddMultiple);
HWY_EXPORT(RaiseHalfTo);

void SubtractProduct(const float* left, const float* right, size_t depth, float* tile) {
  HWY_DYNAMIC_DISPATCH(SubtractProduct)(left, right, depth, tile);
}

void StoreFixedPoint(const float* tile, size_t stride, uint16_t* rows) {
  HWY_DYNAMIC_DISPATCH(StoreFixedPoint)(tile, stride, rows);
}

void AddMultiple(float factor, const uint16_t* values, size_t count, float* sums) {
  HWY_DYNAMIC_DISPATCH(AddMultiple)(factor, values, count, sums);
}

void RaiseHalfTo(float* values, size_t count) { HWY_DYNAMIC_DISPATCH(RaiseHalfTo)(values, count); }

}  // namespace forewarn
#endif
