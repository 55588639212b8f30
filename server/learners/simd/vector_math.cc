#include "server/learners/simd/vector_math.h"

#include <array>
#include <cmath>
#include <numbers>
#include <span>

#include "server/learners/weight.h"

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

void RoundToSteps(double* numbers, size_t count, double step) {
  const Tag tag;
  for (size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const Vector steps = hn::Clamp(hn::Div(hn::LoadU(tag, numbers + i), hn::Set(tag, step)),
                                   hn::Set(tag, -1e100), hn::Set(tag, 1e100));
    const Vector nearest = hn::Round(steps);
    const Vector pairs = hn::Round(hn::Mul(steps, hn::Set(tag, 0.5)));
    const auto is_half = hn::Gt(hn::Abs(hn::Sub(steps, nearest)), hn::Set(tag, 0.5 - kNoise));
    hn::StoreU(hn::IfThenElse(is_half, hn::Add(pairs, pairs), nearest), tag, numbers + i);
  }
}

constexpr double kLeastMass = 1e-75;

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

// The logarithm of the standard normal mass within `half_width` of z, from the two tails.
HWY_INLINE Vector LogMassByTails(Vector z, Vector half_width) {
  static const TailSeries series = FitTailSeries();
  const Tag tag;
  const Vector near_tail = NormalTail(series, hn::Abs(hn::Sub(z, half_width)));
  const Vector beyond_near_edge =
      hn::IfThenElse(hn::Lt(z, half_width), hn::Sub(hn::Set(tag, 1), near_tail), near_tail);
  const Vector mass = hn::Sub(beyond_near_edge, NormalTail(series, hn::Add(z, half_width)));
  return hn::Log(tag, hn::Max(mass, hn::Set(tag, kLeastMass)));
}

// The same logarithm as a polynomial in z², highest degree first. It is Taylor's series in h² and
// (zh)², h being the half width, and is good to nine decimals while h ≤ 0.2 and zh ≤ 0.4.
std::array<double, 5> LogMassPolynomial(double half_width) {
  const double v = half_width * half_width;
  return {-v * v * v * v / 37800, v * v * v * (1.0 / 2835 - v / 4725),
          v * v * (-1.0 / 180 + v * (2.0 / 945 - v / 3150)),
          -0.5 + v * (1.0 / 6 + v * (-1.0 / 45 + v * (1.0 / 945 + v / 14175))),
          std::log(half_width * std::numbers::sqrt2 * std::numbers::inv_sqrtpi) +
              v * (-1.0 / 6 + v * (1.0 / 90 + v * (-1.0 / 2835 - v / 56700)))};
}

void LogNormalMasses(const double* values, size_t count, double mean, double deviation,
                     double* log_masses) {
  const Tag tag;
  const double half_width = 0.5 / deviation;
  const std::array<double, 5> polynomial = LogMassPolynomial(half_width);
  const Vector polynomial_end = hn::Set(tag, half_width <= 0.2 ? 0.4 / half_width : 0);
  // From here on the mass is below kLeastMass.
  const Vector farthest = hn::Set(tag, 19 + half_width);
  const Vector least = hn::Set(tag, std::log(kLeastMass));
  for (size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const Vector z = hn::Mul(hn::Abs(hn::Sub(hn::LoadU(tag, values + i), hn::Set(tag, mean))),
                             hn::Set(tag, 1 / deviation));
    Vector result = hn::Set(tag, polynomial[0]);
    for (const double term : std::span(polynomial).subspan<1>()) {
      result = hn::MulAdd(result, hn::Mul(z, z), hn::Set(tag, term));
    }
    const auto is_near = hn::Lt(z, farthest);
    result = hn::IfThenElse(is_near, hn::Max(result, least), least);
    const auto needs_tails = hn::And(is_near, hn::Ge(z, polynomial_end));
    if (!hn::AllFalse(tag, needs_tails)) {
      result = hn::IfThenElse(needs_tails, LogMassByTails(z, hn::Set(tag, half_width)), result);
    }
    hn::StoreU(result, tag, log_masses + i);
  }
}

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace forewarn {

HWY_EXPORT(FloatsPerVector);
HWY_EXPORT(SplitTerms);
HWY_EXPORT(RoundToSteps);
HWY_EXPORT(LogNormalMasses);

size_t FloatsPerVector() { return HWY_DYNAMIC_DISPATCH(FloatsPerVector)(); }

void SplitTerms(double* parts, const double* totals, size_t count) {
  HWY_DYNAMIC_DISPATCH(SplitTerms)(parts, totals, count);
}

void LogNormalMasses(const double* values, size_t count, double mean, double deviation,
                     double* log_masses) {
  HWY_DYNAMIC_DISPATCH(LogNormalMasses)(values, count, mean, deviation, log_masses);
}

void RoundToSteps(double* numbers, size_t count, double step) {
  HWY_DYNAMIC_DISPATCH(RoundToSteps)(numbers, count, step);
}

}  // namespace forewarn
#endif
