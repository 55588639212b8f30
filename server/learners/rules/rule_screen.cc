#include "server/learners/rules/rule_screen.h"

#include <algorithm>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/learners/rules/rule_screen.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "server/learners/simd/lane_math_inl.h"

HWY_BEFORE_NAMESPACE();
namespace forewarn::HWY_NAMESPACE {

HWY_INLINE float Greatest(Floats x) { return hn::GetLane(hn::MaxOfLanes(Tag(), x)); }

// One class's rows with a value, on either side of each limit.
struct ClassRows {
  HWY_INLINE ClassRows(const NodeRows& node, const Probes::Feature& feature, size_t probe,
                       size_t node_class) {
    const IntTag tag;
    const Ints below = hn::Load(tag, feature.counts[2 * probe + node_class].data());
    left = ToFloats(hn::Sub(below, hn::Set(tag, feature.counts[node_class][0])));
    right =
        ToFloats(hn::Sub(hn::Set(tag, static_cast<int32_t>(node.rows(node_class).size())), below));
  }

  Floats left;
  Floats right;
};

// Where it is positive, it grows with the exceptions and shrinks with the default rows.
HWY_INLINE Floats Gain(Floats exceptions, Floats defaults, Floats inverse_accuracy) {
  const Floats covered = hn::Max(hn::Add(exceptions, defaults), hn::Set(Tag(), 1));
  return hn::Mul(exceptions, Log2(hn::Div(hn::Mul(exceptions, inverse_accuracy), covered)));
}

float ScreenConditions(const NodeRows& node, std::span<const Probes::Feature> features,
                       uint32_t least_side, std::span<float> ceilings) {
  const Tag tag;
  const auto exception_count = static_cast<float>(node.rows(1).size());
  const Floats inverse_accuracy =
      hn::Set(tag, static_cast<float>(node.rows().size()) / exception_count);
  const float margin = 1e-4F * exception_count;
  Floats assured = hn::Zero(tag);
  for (size_t i = 0; i < features.size(); ++i) {
    const Probes::Feature& feature = features[i];
    Floats ceiling = hn::Set(
        tag, feature.layout == ProbeLayout::kNone ? std::numeric_limits<float>::infinity() : 0);
    for (size_t probe = 0; probe < feature.probe_count; ++probe) {
      const ClassRows defaults(node, feature, probe, 0);
      const ClassRows exceptions(node, feature, probe, 1);
      if (!feature.numeric) {
        ceiling = hn::Max(ceiling,
                          Gain(hn::Sub(exceptions.left, Previous(exceptions.left)),
                               hn::Sub(defaults.left, Previous(defaults.left)), inverse_accuracy));
        continue;
      }
      const Floats smaller_side = hn::Min(hn::Add(exceptions.left, defaults.left),
                                          hn::Add(exceptions.right, defaults.right));
      const Floats cuts =
          hn::IfThenElseZero(hn::Ge(smaller_side, hn::Set(tag, static_cast<float>(least_side))),
                             hn::Max(Gain(exceptions.left, defaults.left, inverse_accuracy),
                                     Gain(exceptions.right, defaults.right, inverse_accuracy)));
      assured = hn::Max(assured, cuts);
      ceiling = hn::Max(ceiling, cuts);
      if (feature.layout != ProbeLayout::kBuckets) continue;
      // At best, a cut inside a bucket takes all of its exceptions and none of its default rows.
      const Floats inside =
          hn::Max(Gain(exceptions.left, Previous(defaults.left), inverse_accuracy),
                  Gain(Previous(exceptions.right), defaults.right, inverse_accuracy));
      ceiling = hn::Max(ceiling, hn::IfThenZeroElse(HoldsOneValue(feature, probe), inside));
    }
    ceilings[i] = Greatest(ceiling) + margin;
  }
  return std::max(Greatest(assured) - margin, 0.0F);
}

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace forewarn {

HWY_EXPORT(ScreenConditions);

float ScreenConditions(const NodeRows& node, std::span<const Probes::Feature> features,
                       uint32_t least_side, std::span<float> ceilings) {
  return HWY_DYNAMIC_DISPATCH(ScreenConditions)(node, features, least_side, ceilings);
}

}  // namespace forewarn
#endif
