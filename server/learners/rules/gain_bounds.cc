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

// Gains in single precision, for the conditions on one node.
class BlockGains {
 public:
  HWY_INLINE BlockGains(const NodeRows& node, uint32_t min_side)
      : node_(node),
        inverse_accuracy_(hn::Set(Tag(), static_cast<float>(node.rows().size()) /
                                             static_cast<float>(node.rows(1).size()))),
        min_side_(hn::Set(Tag(), static_cast<float>(min_side))) {}

  // The most that rounding can change a gain.
  float margin() const { return 1e-4F * static_cast<float>(node_.rows(1).size()); }

  // For a nominal feature, each value's gain.
  HWY_INLINE Floats Values(const Histograms::Feature& feature, size_t block) const {
    const Floats defaults = ClassRows(node_, feature, block, 0).left;
    const Floats exceptions = ClassRows(node_, feature, block, 1).left;
    return Gain(hn::Sub(exceptions, Previous(exceptions)), hn::Sub(defaults, Previous(defaults)),
                inverse_accuracy_);
  }

  // The gain of the better side of each edge, or 0 if a side is too small.
  HWY_INLINE Floats Cuts(const Histograms::Feature& feature, size_t block) const {
    const ClassRows defaults(node_, feature, block, 0);
    const ClassRows exceptions(node_, feature, block, 1);
    const Floats smaller_side =
        hn::Min(hn::Add(exceptions.left, defaults.left), hn::Add(exceptions.right, defaults.right));
    return hn::IfThenElseZero(hn::Ge(smaller_side, min_side_),
                              hn::Max(Gain(exceptions.left, defaults.left, inverse_accuracy_),
                                      Gain(exceptions.right, defaults.right, inverse_accuracy_)));
  }

  // A bound on the cuts in each bin, its ends included. At best, a cut covers all of the bin's
  // exceptions and none of its default rows.
  HWY_INLINE Floats Bins(const Histograms::Feature& feature, size_t block, Floats cuts) const {
    const ClassRows defaults(node_, feature, block, 0);
    const ClassRows exceptions(node_, feature, block, 1);
    const Floats inside =
        hn::Max(Gain(exceptions.left, Previous(defaults.left), inverse_accuracy_),
                Gain(Previous(exceptions.right), defaults.right, inverse_accuracy_));
    return hn::IfThenElse(BinHoldsOneValue(feature, block), hn::Max(cuts, Previous(cuts)), inside);
  }

 private:
  const NodeRows& node_;
  Floats inverse_accuracy_;
  Floats min_side_;
};

float BoundConditionGains(const NodeRows& node, std::span<const Histograms::Feature> features,
                          uint32_t min_side, std::span<float> upper_bounds) {
  const Tag tag;
  const BlockGains gains(node, min_side);
  Floats lower = hn::Zero(tag);
  for (size_t i = 0; i < features.size(); ++i) {
    const Histograms::Feature& feature = features[i];
    Floats upper = hn::Set(
        tag, feature.layout == BinLayout::kNone ? std::numeric_limits<float>::infinity() : 0);
    for (size_t block = 0; block < feature.block_count; ++block) {
      if (!feature.numeric) {
        upper = hn::Max(upper, gains.Values(feature, block));
        continue;
      }
      const Floats cuts = gains.Cuts(feature, block);
      lower = hn::Max(lower, cuts);
      const bool by_quantile = feature.layout == BinLayout::kQuantiles;
      upper = hn::Max(upper, by_quantile ? gains.Bins(feature, block, cuts) : cuts);
    }
    upper_bounds[i] = Greatest(upper) + gains.margin();
  }
  return std::max(Greatest(lower) - gains.margin(), 0.0F);
}

uint64_t BinsThatMayGain(const NodeRows& node, const Histograms::Feature& feature,
                         uint32_t min_side, float to_beat) {
  const BlockGains gains(node, min_side);
  const Floats least = hn::Set(Tag(), to_beat - gains.margin());
  uint64_t edge_mask = 0;
  for (size_t block = 0; block < feature.block_count; ++block) {
    edge_mask |=
        EdgeMask(hn::Ge(gains.Bins(feature, block, gains.Cuts(feature, block)), least), block);
  }
  return edge_mask;
}

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace forewarn {

HWY_EXPORT(BoundConditionGains);
HWY_EXPORT(BinsThatMayGain);

float BoundConditionGains(const NodeRows& node, std::span<const Histograms::Feature> features,
                          uint32_t min_side, std::span<float> upper_bounds) {
  return HWY_DYNAMIC_DISPATCH(BoundConditionGains)(node, features, min_side, upper_bounds);
}

uint64_t BinsThatMayGain(const NodeRows& node, const Histograms::Feature& feature,
                         uint32_t min_side, float to_beat) {
  return HWY_DYNAMIC_DISPATCH(BinsThatMayGain)(node, feature, min_side, to_beat);
}

}  // namespace forewarn
#endif
