#include "server/learners/trees/split_bounds.h"

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/learners/trees/split_bounds.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "server/learners/simd/histogram_math_inl.h"

HWY_BEFORE_NAMESPACE();
namespace forewarn::HWY_NAMESPACE {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// A node's class weights, in the histograms' units.
struct NodeTotals {
  size_t class_count;
  std::array<int32_t, kMaxClasses> classes;
  // Converts an entropy from the histograms' units to EntropyTable's.
  float scale;
  // The most that rounding can change an entropy, in EntropyTable's units.
  float margin;
};

// One class's weight on either side of each edge.
struct Sides {
  HWY_INLINE Floats Terms() const { return hn::MulAdd(left, Log2(left), XLogX(right)); }

  Floats left;
  Floats right;
};

HWY_INLINE Sides ClassSides(const NodeTotals& node, const Histograms::Feature& feature,
                            size_t block, size_t node_class) {
  const IntTag tag;
  const Ints below = hn::Load(tag, feature.counts[block * node.class_count + node_class].data());
  return {ToFloats(hn::Sub(below, hn::Set(tag, feature.counts[node_class][0]))),
          ToFloats(hn::Sub(hn::Set(tag, node.classes[node_class]), below))};
}

// The entropy of the cut at each edge, or infinity where one side is empty.
HWY_INLINE Floats CutEntropies(const Sides& all, Floats class_terms) {
  return hn::IfThenElse(hn::Eq(hn::Min(all.left, all.right), hn::Zero(Tag())),
                        hn::Set(Tag(), kInfinity), hn::Sub(all.Terms(), class_terms));
}

HWY_INLINE Floats ScoreCuts(const NodeTotals& node, const Histograms::Feature& feature,
                            size_t block) {
  Floats class_terms = hn::Zero(Tag());
  Sides all = {class_terms, class_terms};
  for (size_t node_class = 0; node_class < node.class_count; ++node_class) {
    const Sides sides = ClassSides(node, feature, block, node_class);
    all = {hn::Add(all.left, sides.left), hn::Add(all.right, sides.right)};
    class_terms = hn::Add(class_terms, sides.Terms());
  }
  return CutEntropies(all, class_terms);
}

// Returns a lower bound on the entropy of the cuts inside each bin, and sets `cuts` to the entropy
// at each edge.
//
// A cut's entropy is the Terms of all rows minus the Terms of each class, and Terms is convex.
// Within a bin, the first therefore lies above its tangent at the bin's middle, and the others lie
// below their chords. That gives a linear lower bound, which is lowest when each class's rows in
// the bin are all on one side.
HWY_INLINE Floats BoundBins(const NodeTotals& node, const Histograms::Feature& feature,
                            size_t block, Floats& cuts) {
  const Tag tag;
  const Floats zero = hn::Zero(tag);
  Sides all = {zero, zero};
  for (size_t node_class = 0; node_class < node.class_count; ++node_class) {
    const Sides sides = ClassSides(node, feature, block, node_class);
    all = {hn::Add(all.left, sides.left), hn::Add(all.right, sides.right)};
  }
  const Floats half = hn::Mul(hn::Sub(all.left, Previous(all.left)), hn::Set(tag, 0.5F));
  const Sides middle = {hn::Sub(all.left, half), hn::Add(all.right, half)};
  const Floats slope = hn::Sub(Log2(middle.left), Log2(middle.right));
  Floats lower = hn::NegMulAdd(slope, half, middle.Terms());
  Floats class_terms = zero;
  for (size_t node_class = 0; node_class < node.class_count; ++node_class) {
    const Sides sides = ClassSides(node, feature, block, node_class);
    const Floats terms = sides.Terms();
    const Floats moved = hn::Sub(sides.left, Previous(sides.left));
    lower = hn::Sub(lower, hn::Max(Previous(terms), hn::NegMulAdd(slope, moved, terms)));
    class_terms = hn::Add(class_terms, terms);
  }
  cuts = CutEntropies(all, class_terms);
  // A bin with one value, or with no rows, has no cuts but those at its edges.
  return hn::IfThenElse(hn::Or(BinHoldsOneValue(feature, block), hn::Eq(half, zero)),
                        hn::Min(cuts, Previous(cuts)), lower);
}

// For a nominal feature, the entropy of each value's rows. A block's first lane gets 0.
HWY_INLINE Floats ScoreValues(const NodeTotals& node, const Histograms::Feature& feature,
                              size_t block) {
  Floats weight = hn::Zero(Tag());
  Floats class_terms = weight;
  for (size_t node_class = 0; node_class < node.class_count; ++node_class) {
    const Floats below =
        ToFloats(hn::Load(IntTag(), feature.counts[block * node.class_count + node_class].data()));
    const Floats own = hn::Sub(below, Previous(below));
    weight = hn::Add(weight, own);
    class_terms = hn::MulAdd(own, Log2(own), class_terms);
  }
  return hn::Sub(XLogX(weight), class_terms);
}

HWY_INLINE float MissingEntropy(const NodeTotals& node, const Histograms::Feature& feature) {
  Floats weight = hn::Zero(Tag());
  Floats class_terms = weight;
  for (size_t node_class = 0; node_class < node.class_count; ++node_class) {
    const Floats own = ToFloats(hn::Load(IntTag(), feature.counts[node_class].data()));
    weight = hn::Add(weight, own);
    class_terms = hn::MulAdd(own, Log2(own), class_terms);
  }
  return hn::GetLane(hn::Sub(XLogX(weight), class_terms));
}

void BoundFeatures(const NodeRows& rows, const Histograms& histograms,
                   std::span<const Histograms::Feature> features, SplitBounds::Bounds* all_bounds,
                   Lanes<float>* edge_bounds) {
  const Tag tag;
  NodeTotals node;
  node.class_count = rows.class_count();
  for (size_t i = 0; i < node.class_count; ++i)
    node.classes[i] = rows.weight(i) >> histograms.shift();
  node.scale = static_cast<float>(InRows(Weight{1} << histograms.shift()));
  // Each row's weight multiplies at most five logarithms, and a unit that is lost to rounding moves
  // an entropy by less than 32.
  node.margin = 2e-4F * static_cast<float>(InRows(rows.weight())) +
                (histograms.exact() ? 0 : 64 * node.scale * static_cast<float>(rows.rows().size()));
  const Floats scale = hn::Set(tag, node.scale);
  const Floats margin = hn::Set(tag, node.margin);

  uint32_t next_block = 0;
  for (const Histograms::Feature& feature : features) {
    SplitBounds::Bounds& bounds = *all_bounds++ = {0, kInfinity, 0, next_block};
    if (feature.layout == BinLayout::kNone) continue;
    if (feature.has_missing) {
      bounds.missing = std::max(MissingEntropy(node, feature) * node.scale - node.margin, 0.0F);
    }
    if (!feature.numeric) {
      Floats sum = hn::Zero(tag);
      for (size_t block = 0; block < feature.block_count; ++block) {
        sum = hn::Add(sum, ScoreValues(node, feature, block));
      }
      const float entropy = hn::GetLane(hn::SumOfLanes(tag, sum)) * node.scale;
      bounds.lower = std::max(entropy - node.margin, 0.0F);
      bounds.upper = entropy + node.margin;
      continue;
    }
    const bool by_quantile = feature.layout == BinLayout::kQuantiles;
    Floats least_cut = hn::Set(tag, kInfinity);
    Floats least_lower = least_cut;
    for (size_t block = 0; block < feature.block_count; ++block) {
      Floats cuts;
      const Floats lowest = by_quantile ? BoundBins(node, feature, block, cuts)
                                        : cuts = ScoreCuts(node, feature, block);
      const Floats lower = hn::MulSub(lowest, scale, margin);
      hn::Store(lower, tag, edge_bounds[next_block++].data());
      least_cut = hn::Min(least_cut, cuts);
      least_lower = hn::Min(least_lower, lower);
    }
    const float lower = Least(least_lower);
    bounds.lower = std::max(lower, 0.0F);
    bounds.upper =
        by_quantile ? Least(least_cut) * node.scale + node.margin : lower + 2 * node.margin;
  }
}

uint64_t FindEdgesBelow(std::span<const Lanes<float>> edge_bounds, float to_beat) {
  const Tag tag;
  uint64_t edge_mask = 0;
  for (size_t block = 0; block < edge_bounds.size(); ++block) {
    edge_mask |=
        EdgeMask(hn::Lt(hn::Load(tag, edge_bounds[block].data()), hn::Set(tag, to_beat)), block);
  }
  return edge_mask;
}

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace forewarn {

HWY_EXPORT(BoundFeatures);
HWY_EXPORT(FindEdgesBelow);

std::span<const SplitBounds::Bounds> SplitBounds::Compute(
    const NodeRows& node, const Histograms& histograms,
    std::span<const Histograms::Feature> features) {
  if (bounds_.size() < features.size()) {
    bounds_.resize(features.size());
    edge_bounds_.resize(features.size() * histograms.max_blocks());
  }
  HWY_DYNAMIC_DISPATCH(BoundFeatures)
  (node, histograms, features, bounds_.data(), edge_bounds_.data());
  return {bounds_.data(), features.size()};
}

uint64_t SplitBounds::EdgesBelow(const Bounds& bounds, uint32_t block_count, float to_beat) const {
  return HWY_DYNAMIC_DISPATCH(FindEdgesBelow)({&edge_bounds_[bounds.first_block], block_count},
                                              to_beat);
}

}  // namespace forewarn
#endif
