#include "server/learners/simd/vector_math.h"

#include <array>
#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/learners/simd/vector_math.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

// After highway.h.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace forewarn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, kVectorPadding>;
using Vector = hn::Vec<Tag>;

size_t FloatsPerVector() { return hn::Lanes(hn::ScalableTag<float>()); }

HWY_INLINE Vector XLnX(Vector x) {
  return hn::Mul(x, hn::Log(Tag(), hn::Max(x, hn::Set(Tag(), 1e-300))));
}

void SplitTerms(double* parts, const double* totals, size_t count) {
  const Tag tag;
  for (size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const Vector part = hn::LoadU(tag, parts + i);
    const Vector terms = hn::Add(XLnX(part), XLnX(hn::Sub(hn::LoadU(tag, totals + i), part)));
    hn::StoreU(hn::Mul(terms, hn::Set(tag, std::numbers::log2e)), tag, parts + i);
  }
}

// The normal tail beyond z is exp(-z²/2) times a smooth function of t = 1 / (1 + z / kTailScale),
// which a short Chebyshev series follows to about twelve digits.
constexpr double kTailScale = 4;
constexpr double kFarthestTail = 26;
constexpr double kLeastT = 1 / (1 + kFarthestTail / kTailScale);
using TailSeries = std::array<double, 16>;

TailSeries FitTailSeries() {
  TailSeries series = {};
  const auto size = static_cast<double>(series.size());
  for (size_t node = 0; node < series.size(); ++node) {
    const double angle = std::numbers::pi * (static_cast<double>(node) + 0.5) / size;
    const double t = kLeastT + (1 - kLeastT) * (std::cos(angle) + 1) / 2;
    const double z = kTailScale * (1 / t - 1);
    const double factor = std::erfc(z / std::numbers::sqrt2) / 2 * std::exp(z * z / 2);
    for (size_t degree = 0; degree < series.size(); ++degree) {
      series[degree] += 2 / size * factor * std::cos(static_cast<double>(degree) * angle);
    }
  }
  series[0] /= 2;
  return series;
}

HWY_INLINE Vector NormalTail(const TailSeries& series, Vector distance) {
  const Tag tag;
  const Vector z = hn::Min(distance, hn::Set(tag, kFarthestTail));
  const Vector scale = hn::Set(tag, kTailScale);
  const Vector x = hn::MulSub(hn::Div(scale, hn::Add(scale, z)), hn::Set(tag, 2 / (1 - kLeastT)),
                              hn::Set(tag, (1 + kLeastT) / (1 - kLeastT)));
  // Clenshaw's recurrence.
  Vector last = hn::Zero(tag);
  Vector before_last = hn::Zero(tag);
  for (size_t degree = series.size() - 1; degree > 0; --degree) {
    const Vector next =
        hn::MulAdd(hn::Add(x, x), last, hn::Sub(hn::Set(tag, series[degree]), before_last));
    before_last = last;
    last = next;
  }
  const Vector factor = hn::MulAdd(x, last, hn::Sub(hn::Set(tag, series[0]), before_last));
  return hn::Mul(factor, hn::Exp(tag, hn::Mul(hn::Mul(z, z), hn::Set(tag, -0.5))));
}

void LogNormalMasses(const double* values, size_t count, double mean, double deviation,
                     double* log_masses) {
  static const TailSeries series = FitTailSeries();
  const Tag tag;
  const Vector half_width = hn::Set(tag, 0.5 / deviation);
  for (size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const Vector z = hn::Mul(hn::Abs(hn::Sub(hn::LoadU(tag, values + i), hn::Set(tag, mean))),
                             hn::Set(tag, 1 / deviation));
    const Vector near_tail = NormalTail(series, hn::Abs(hn::Sub(z, half_width)));
    const Vector beyond_near_edge =
        hn::IfThenElse(hn::Lt(z, half_width), hn::Sub(hn::Set(tag, 1), near_tail), near_tail);
    const Vector mass = hn::Sub(beyond_near_edge, NormalTail(series, hn::Add(z, half_width)));
    hn::StoreU(hn::Log(tag, hn::Max(mass, hn::Set(tag, 1e-75))), tag, log_masses + i);
  }
}

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace forewarn {

HWY_EXPORT(FloatsPerVector);
HWY_EXPORT(SplitTerms);
HWY_EXPORT(LogNormalMasses);

size_t FloatsPerVector() { return HWY_DYNAMIC_DISPATCH(FloatsPerVector)(); }

void SplitTerms(double* parts, const double* totals, size_t count) {
  HWY_DYNAMIC_DISPATCH(SplitTerms)(parts, totals, count);
}

void LogNormalMasses(const double* values, size_t count, double mean, double deviation,
                     double* log_masses) {
  HWY_DYNAMIC_DISPATCH(LogNormalMasses)(values, count, mean, deviation, log_masses);
}

}  // namespace forewarn
#endif
