#include "server/learners/rules/gain_bounds.h"

#include <algorithm>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/learners/rules/gain_bounds.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "server/learners/simd/histogram_math_inl.h"

HWY_BEFORE_NAMESPACE();
namespace forewarn::HWY_NAMESPACE {

HWY_INLINE float Greatest(Floats x) { return hn::GetLane(hn::MaxOfLanes(Tag(), x)); }

// How many of one class's rows that have a value lie on either side of each edge.
struct ClassRows {
  HWY_INLINE ClassRows(const NodeRows& node, const Histograms::Feature& feature, size_t block,
                       size_t node_class) {
    const IntTag tag;
    const Ints below = hn::Load(tag, feature.counts[2 * block + node_class].data());
    left = ToFloats(hn::Sub(below, hn::Set(tag, feature.counts[node_class][0])));
    right =
        ToFloats(hn::Sub(hn::Set(tag, static_cast<int32_t>(node.rows(node_class).size())), below));
  }

  Floats left;
  Floats right;
};

// A condition's gain. Where it is positive, it grows with the exceptions covered and shrinks with
// the default rows covered.
HWY_INLINE Floats Gain(Floats exceptions, Floats defaults, Floats inverse_accuracy) {
  const Floats covered = hn::Max(hn::Add(exceptions, defaults), hn::Set(Tag(), 1));
  return hn::Mul(exceptions, Log2(hn::Div(hn::Mul(exceptions, inverse_accuracy), covered)));
}

float BoundConditionGains(const NodeRows& node, std::span<const Histograms::Feature> features,
                          uint32_t min_side, std::span<float> upper_bounds) {
  const Tag tag;
  const auto exception_count = static_cast<float>(node.rows(1).size());
  const Floats inverse_accuracy =
      hn::Set(tag, static_cast<float>(node.rows().size()) / exception_count);
  const float margin = 1e-4F * exception_count;
  Floats lower = hn::Zero(tag);
  for (size_t i = 0; i < features.size(); ++i) {
    const Histograms::Feature& feature = features[i];
    Floats upper = hn::Set(
        tag, feature.layout == BinLayout::kNone ? std::numeric_limits<float>::infinity() : 0);
    for (size_t block = 0; block < feature.block_count; ++block) {
      const ClassRows defaults(node, feature, block, 0);
      const ClassRows exceptions(node, feature, block, 1);
      if (!feature.numeric) {
        upper =
            hn::Max(upper, Gain(hn::Sub(exceptions.left, Previous(exceptions.left)),
                                hn::Sub(defaults.left, Previous(defaults.left)), inverse_accuracy));
        continue;
      }
      const Floats smaller_side = hn::Min(hn::Add(exceptions.left, defaults.left),
                                          hn::Add(exceptions.right, defaults.right));
      const Floats cuts =
          hn::IfThenElseZero(hn::Ge(smaller_side, hn::Set(tag, static_cast<float>(min_side))),
                             hn::Max(Gain(exceptions.left, defaults.left, inverse_accuracy),
                                     Gain(exceptions.right, defaults.right, inverse_accuracy)));
      lower = hn::Max(lower, cuts);
      upper = hn::Max(upper, cuts);
      if (feature.layout != BinLayout::kQuantiles) continue;
      // At best, a cut inside a bin covers all of the bin's exceptions and none of its default
      // rows.
      const Floats inside =
          hn::Max(Gain(exceptions.left, Previous(defaults.left), inverse_accuracy),
                  Gain(Previous(exceptions.right), defaults.right, inverse_accuracy));
      upper = hn::Max(upper, hn::IfThenZeroElse(BinHoldsOneValue(feature, block), inside));
    }
    upper_bounds[i] = Greatest(upper) + margin;
  }
  return std::max(Greatest(lower) - margin, 0.0F);
}

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace forewarn {

HWY_EXPORT(BoundConditionGains);

float BoundConditionGains(const NodeRows& node, std::span<const Histograms::Feature> features,
                          uint32_t min_side, std::span<float> upper_bounds) {
  return HWY_DYNAMIC_DISPATCH(BoundConditionGains)(node, features, min_side, upper_bounds);
}

}  // namespace forewarn
#endif
