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

HWY_INLINE Sides operator+(const Sides& a, const Sides& b) {
  return {hn::Add(a.left, b.left), hn::Add(a.right, b.right)};
}

// One block of a feature's histogram, with the rows without a value spread or left out.
template <bool kSpread>
class BlockSides {
 public:
  HWY_INLINE BlockSides(const NodeTotals& node, const Histograms::Feature& feature, size_t block)
      : node_(node), first_(feature.counts), own_(feature.counts + block * node.class_count) {
    if constexpr (!kSpread) return;
    for (size_t i = 0; i < node.class_count; ++i) shares_ = shares_ + Known(i);
    const Floats known = hn::Max(hn::Add(shares_.left, shares_.right), hn::Set(Tag(), 1));
    shares_ = {hn::Div(shares_.left, known), hn::Div(shares_.right, known)};
  }

  size_t class_count() const { return node_.class_count; }

  HWY_INLINE Sides operator[](size_t node_class) const {
    const Sides known = Known(node_class);
    if constexpr (!kSpread) return known;
    const Floats missing = ToFloats(Missing(node_class));
    return {hn::MulAdd(shares_.left, missing, known.left),
            hn::MulAdd(shares_.right, missing, known.right)};
  }

 private:
  HWY_INLINE Ints Missing(size_t node_class) const {
    return hn::Set(IntTag(), first_[node_class][0]);
  }

  HWY_INLINE Sides Known(size_t node_class) const {
    const Ints below = hn::Load(IntTag(), own_[node_class].data());
    return {ToFloats(hn::Sub(below, Missing(node_class))),
            ToFloats(hn::Sub(hn::Set(IntTag(), node_.classes[node_class]), below))};
  }

  const NodeTotals& node_;
  const Lanes<int32_t>* first_;
  const Lanes<int32_t>* own_;
  Sides shares_ = {hn::Zero(Tag()), hn::Zero(Tag())};
};

// The entropy of the cut at each edge, or infinity where one side is empty.
HWY_INLINE Floats CutEntropies(const Sides& all, Floats class_terms) {
  return hn::IfThenElse(hn::Eq(hn::Min(all.left, all.right), hn::Zero(Tag())),
                        hn::Set(Tag(), kInfinity), hn::Sub(all.Terms(), class_terms));
}

template <bool kSpread>
HWY_INLINE Floats ScoreCuts(const BlockSides<kSpread>& classes) {
  Floats class_terms = hn::Zero(Tag());
  Sides all = {class_terms, class_terms};
  for (size_t node_class = 0; node_class < classes.class_count(); ++node_class) {
    const Sides sides = classes[node_class];
    all = all + sides;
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
template <bool kSpread>
HWY_INLINE Floats BoundBins(const BlockSides<kSpread>& classes, hn::Mask<Tag> holds_one_value,
                            Floats& cuts) {
  const Tag tag;
  const Floats zero = hn::Zero(tag);
  Sides all = {zero, zero};
  for (size_t node_class = 0; node_class < classes.class_count(); ++node_class) {
    all = all + classes[node_class];
  }
  const Floats half = hn::Mul(hn::Sub(all.left, Previous(all.left)), hn::Set(tag, 0.5F));
  const Sides middle = {hn::Sub(all.left, half), hn::Add(all.right, half)};
  const Floats slope = hn::Sub(Log2(middle.left), Log2(middle.right));
  Floats lower = hn::NegMulAdd(slope, half, middle.Terms());
  Floats class_terms = zero;
  for (size_t node_class = 0; node_class < classes.class_count(); ++node_class) {
    const Sides sides = classes[node_class];
    const Floats terms = sides.Terms();
    const Floats moved = hn::Sub(sides.left, Previous(sides.left));
    lower = hn::Sub(lower, hn::Max(Previous(terms), hn::NegMulAdd(slope, moved, terms)));
    class_terms = hn::Add(class_terms, terms);
  }
  cuts = CutEntropies(all, class_terms);
  // A bin with one value, or with no rows, has no cuts but those at its edges.
  return hn::IfThenElse(hn::Or(holds_one_value, hn::Eq(half, zero)), hn::Min(cuts, Previous(cuts)),
                        lower);
}

// For a nominal feature, the entropy of each value's rows. A block's first lane gets 0.
template <bool kSpread>
HWY_INLINE Floats ScoreValues(const BlockSides<kSpread>& classes) {
  Floats weight = hn::Zero(Tag());
  Floats class_terms = weight;
  for (size_t node_class = 0; node_class < classes.class_count(); ++node_class) {
    const Floats below = classes[node_class].left;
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

// Fills in `lower` and `upper`, and for a numeric feature the edges' bounds.
template <bool kSpread>
HWY_INLINE void BoundFeature(const NodeTotals& node, const Histograms::Feature& feature,
                             SplitBounds::Bounds& bounds, Lanes<float>* edge_bounds) {
  const Tag tag;
  if (!feature.numeric) {
    Floats sum = hn::Zero(tag);
    for (size_t block = 0; block < feature.block_count; ++block) {
      sum = hn::Add(sum, ScoreValues(BlockSides<kSpread>(node, feature, block)));
    }
    const float entropy = hn::GetLane(hn::SumOfLanes(tag, sum)) * node.scale;
    bounds.lower = std::max(entropy - node.margin, 0.0F);
    bounds.upper = entropy + node.margin;
    return;
  }
  const bool by_quantile = feature.layout == BinLayout::kQuantiles;
  Floats least_cut = hn::Set(tag, kInfinity);
  Floats least_lower = least_cut;
  for (size_t block = 0; block < feature.block_count; ++block) {
    const BlockSides<kSpread> classes(node, feature, block);
    Floats cuts;
    const Floats lowest = by_quantile ? BoundBins(classes, BinHoldsOneValue(feature, block), cuts)
                                      : cuts = ScoreCuts(classes);
    const Floats lower = hn::MulSub(lowest, hn::Set(tag, node.scale), hn::Set(tag, node.margin));
    hn::Store(lower, tag, edge_bounds[block].data());
    least_cut = hn::Min(least_cut, cuts);
    least_lower = hn::Min(least_lower, lower);
  }
  const float lower = Least(least_lower);
  bounds.lower = std::max(lower, 0.0F);
  bounds.upper =
      by_quantile ? Least(least_cut) * node.scale + node.margin : lower + 2 * node.margin;
}

// Whether more than a quarter of the node's weight lacks the feature, but not all of it.
HWY_INLINE bool IsWorthSpreading(const NodeTotals& node, const Histograms::Feature& feature) {
  int64_t missing = 0;
  int64_t total = 0;
  for (size_t i = 0; i < node.class_count; ++i) {
    missing += feature.counts[i][0];
    total += node.classes[i];
  }
  return 4 * missing > total && missing < total;
}

void BoundFeatures(const NodeRows& rows, const Histograms& histograms,
                   std::span<const Histograms::Feature> features, bool may_spread,
                   SplitBounds::Bounds* all_bounds, Lanes<float>* edge_bounds) {
  NodeTotals node;
  node.class_count = rows.class_count();
  for (size_t i = 0; i < node.class_count; ++i)
    node.classes[i] = rows.weight(i) >> histograms.shift();
  node.scale = static_cast<float>(InRows(Weight{1} << histograms.shift()));
  // Each row's weight multiplies at most five logarithms, and a unit that is lost to rounding moves
  // an entropy by less than 32.
  node.margin = 2e-4F * static_cast<float>(InRows(rows.weight())) +
                (histograms.exact() ? 0 : 64 * node.scale * static_cast<float>(rows.rows().size()));

  uint32_t next_block = 0;
  for (const Histograms::Feature& feature : features) {
    SplitBounds::Bounds& bounds = *all_bounds++ = {0, kInfinity, 0, false, next_block};
    if (feature.layout == BinLayout::kNone) continue;
    bounds.spread =
        feature.has_missing && may_spread && histograms.exact() && IsWorthSpreading(node, feature);
    if (bounds.spread) {
      BoundFeature<true>(node, feature, bounds, edge_bounds + next_block);
    } else {
      BoundFeature<false>(node, feature, bounds, edge_bounds + next_block);
      if (feature.has_missing) {
        bounds.missing = std::max(MissingEntropy(node, feature) * node.scale - node.margin, 0.0F);
      }
    }
    next_block += feature.block_count;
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
    std::span<const Histograms::Feature> features, bool may_spread) {
  if (bounds_.size() < features.size()) {
    bounds_.resize(features.size());
    edge_bounds_.resize(features.size() * histograms.max_blocks());
  }
  HWY_DYNAMIC_DISPATCH(BoundFeatures)
  (node, histograms, features, may_spread, bounds_.data(), edge_bounds_.data());
  return {bounds_.data(), features.size()};
}

uint64_t SplitBounds::EdgesBelow(const Bounds& bounds, uint32_t block_count, float to_beat) const {
  return HWY_DYNAMIC_DISPATCH(FindEdgesBelow)({&edge_bounds_[bounds.first_block], block_count},
                                              to_beat);
}

}  // namespace forewarn
#endif
