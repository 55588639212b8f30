#include "server/learners/trees/split_screen.h"

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/learners/trees/split_screen.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "server/learners/simd/lane_math_inl.h"

HWY_BEFORE_NAMESPACE();
namespace forewarn::HWY_NAMESPACE {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// One node, in the probes' units.
struct NodeTotals {
  size_t class_count;
  std::array<int32_t, kMaxClasses> classes;
  // Bit-rows per unit of entropy.
  float scale;
  // Covers all rounding, in bit-rows.
  float margin;
};

// One class's weight on either side of each limit.
struct Sides {
  HWY_INLINE Floats Terms() const { return hn::MulAdd(left, Log2(left), XLogX(right)); }

  Floats left;
  Floats right;
};

HWY_INLINE Sides ClassSides(const NodeTotals& node, const Probes::Feature& feature, size_t probe,
                            size_t node_class) {
  const IntTag tag;
  const Ints below = hn::Load(tag, feature.counts[probe * node.class_count + node_class].data());
  return {ToFloats(hn::Sub(below, hn::Set(tag, feature.counts[node_class][0]))),
          ToFloats(hn::Sub(hn::Set(tag, node.classes[node_class]), below))};
}

// Infinite where a side is empty.
HWY_INLINE Floats CutEntropies(const Sides& all, Floats class_terms) {
  return hn::IfThenElse(hn::Eq(hn::Min(all.left, all.right), hn::Zero(Tag())),
                        hn::Set(Tag(), kInfinity), hn::Sub(all.Terms(), class_terms));
}

HWY_INLINE Floats ScoreCuts(const NodeTotals& node, const Probes::Feature& feature, size_t probe) {
  Floats class_terms = hn::Zero(Tag());
  Sides all = {class_terms, class_terms};
  for (size_t node_class = 0; node_class < node.class_count; ++node_class) {
    const Sides sides = ClassSides(node, feature, probe, node_class);
    all = {hn::Add(all.left, sides.left), hn::Add(all.right, sides.right)};
    class_terms = hn::Add(class_terms, sides.Terms());
  }
  return CutEntropies(all, class_terms);
}

// A cut's entropy is the Terms of all rows minus those of each class, and Terms is convex. Within a
// bucket the first therefore lies above its tangent at the middle, and the others below their
// chords. That leaves a linear floor, which is lowest with each class wholly on one side.
HWY_INLINE Floats BoundBuckets(const NodeTotals& node, const Probes::Feature& feature, size_t probe,
                               Floats& cuts) {
  const Tag tag;
  const Floats zero = hn::Zero(tag);
  Sides all = {zero, zero};
  for (size_t node_class = 0; node_class < node.class_count; ++node_class) {
    const Sides sides = ClassSides(node, feature, probe, node_class);
    all = {hn::Add(all.left, sides.left), hn::Add(all.right, sides.right)};
  }
  const Floats half = hn::Mul(hn::Sub(all.left, Previous(all.left)), hn::Set(tag, 0.5F));
  const Sides middle = {hn::Sub(all.left, half), hn::Add(all.right, half)};
  const Floats slope = hn::Sub(Log2(middle.left), Log2(middle.right));
  Floats floor = hn::NegMulAdd(slope, half, middle.Terms());
  Floats class_terms = zero;
  for (size_t node_class = 0; node_class < node.class_count; ++node_class) {
    const Sides sides = ClassSides(node, feature, probe, node_class);
    const Floats terms = sides.Terms();
    const Floats moved = hn::Sub(sides.left, Previous(sides.left));
    floor = hn::Sub(floor, hn::Max(Previous(terms), hn::NegMulAdd(slope, moved, terms)));
    class_terms = hn::Add(class_terms, terms);
  }
  cuts = CutEntropies(all, class_terms);
  // A bucket of one value, or of no rows, has no cuts but its ends.
  return hn::IfThenElse(hn::Or(HoldsOneValue(feature, probe), hn::Eq(half, zero)),
                        hn::Min(cuts, Previous(cuts)), floor);
}

// Each lane's own value's entropy, the first lane having none.
HWY_INLINE Floats ScoreValues(const NodeTotals& node, const Probes::Feature& feature,
                              size_t probe) {
  Floats weight = hn::Zero(Tag());
  Floats class_terms = weight;
  for (size_t node_class = 0; node_class < node.class_count; ++node_class) {
    const Floats below =
        ToFloats(hn::Load(IntTag(), feature.counts[probe * node.class_count + node_class].data()));
    const Floats own = hn::Sub(below, Previous(below));
    weight = hn::Add(weight, own);
    class_terms = hn::MulAdd(own, Log2(own), class_terms);
  }
  return hn::Sub(XLogX(weight), class_terms);
}

HWY_INLINE float MissingEntropy(const NodeTotals& node, const Probes::Feature& feature) {
  Floats weight = hn::Zero(Tag());
  Floats class_terms = weight;
  for (size_t node_class = 0; node_class < node.class_count; ++node_class) {
    const Floats own = ToFloats(hn::Load(IntTag(), feature.counts[node_class].data()));
    weight = hn::Add(weight, own);
    class_terms = hn::MulAdd(own, Log2(own), class_terms);
  }
  return hn::GetLane(hn::Sub(XLogX(weight), class_terms));
}

void ReadFeatures(const NodeRows& rows, const Probes& probes,
                  std::span<const Probes::Feature> features, SplitScreen::Reading* readings,
                  Lanes<float>* floors) {
  const Tag tag;
  NodeTotals node;
  node.class_count = rows.class_count();
  for (size_t i = 0; i < node.class_count; ++i) node.classes[i] = rows.weight(i) >> probes.shift();
  node.scale = static_cast<float>(InRows(Weight{1} << probes.shift()));
  // Each row's weight multiplies at most five logarithms, and a unit that is lost to rounding moves
  // an entropy by less than 32.
  node.margin = 2e-4F * static_cast<float>(InRows(rows.weight())) +
                (probes.exact() ? 0 : 64 * node.scale * static_cast<float>(rows.rows().size()));
  const Floats scale = hn::Set(tag, node.scale);
  const Floats margin = hn::Set(tag, node.margin);

  uint32_t next_probe = 0;
  for (const Probes::Feature& feature : features) {
    SplitScreen::Reading& reading = *readings++ = {0, kInfinity, 0, next_probe};
    if (feature.layout == ProbeLayout::kNone) continue;
    if (feature.has_missing) {
      reading.missing = std::max(MissingEntropy(node, feature) * node.scale - node.margin, 0.0F);
    }
    if (!feature.numeric) {
      Floats sum = hn::Zero(tag);
      for (size_t probe = 0; probe < feature.probe_count; ++probe) {
        sum = hn::Add(sum, ScoreValues(node, feature, probe));
      }
      const float entropy = hn::GetLane(hn::SumOfLanes(tag, sum)) * node.scale;
      reading.floor = std::max(entropy - node.margin, 0.0F);
      reading.ceiling = entropy + node.margin;
      continue;
    }
    const bool bucketed = feature.layout == ProbeLayout::kBuckets;
    Floats least_cut = hn::Set(tag, kInfinity);
    Floats least_floor = least_cut;
    for (size_t probe = 0; probe < feature.probe_count; ++probe) {
      Floats cuts;
      const Floats lowest = bucketed ? BoundBuckets(node, feature, probe, cuts)
                                     : cuts = ScoreCuts(node, feature, probe);
      const Floats floor = hn::MulSub(lowest, scale, margin);
      hn::Store(floor, tag, floors[next_probe++].data());
      least_cut = hn::Min(least_cut, cuts);
      least_floor = hn::Min(least_floor, floor);
    }
    const float floor = Least(least_floor);
    reading.floor = std::max(floor, 0.0F);
    reading.ceiling =
        bucketed ? Least(least_cut) * node.scale + node.margin : floor + 2 * node.margin;
  }
}

uint64_t FindLanesBelow(std::span<const Lanes<float>> floors, float bar) {
  const Tag tag;
  uint64_t lanes = 0;
  for (size_t probe = 0; probe < floors.size(); ++probe) {
    std::array<uint8_t, 8> bits = {};
    hn::StoreMaskBits(tag, hn::Lt(hn::Load(tag, floors[probe].data()), hn::Set(tag, bar)),
                      bits.data());
    lanes |= static_cast<uint64_t>(bits[0] | bits[1] << 8) << (probe * hn::Lanes(tag));
  }
  return lanes;
}

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace forewarn {

HWY_EXPORT(ReadFeatures);
HWY_EXPORT(FindLanesBelow);

std::span<const SplitScreen::Reading> SplitScreen::Read(const NodeRows& node, const Probes& probes,
                                                        std::span<const Probes::Feature> features) {
  if (readings_.size() < features.size()) {
    readings_.resize(features.size());
    floors_.resize(features.size() * probes.most_probes());
  }
  HWY_DYNAMIC_DISPATCH(ReadFeatures)(node, probes, features, readings_.data(), floors_.data());
  return {readings_.data(), features.size()};
}

uint64_t SplitScreen::LanesBelow(const Reading& reading, uint32_t probe_count, float bar) const {
  return HWY_DYNAMIC_DISPATCH(FindLanesBelow)({&floors_[reading.first_probe], probe_count}, bar);
}

}  // namespace forewarn
#endif
