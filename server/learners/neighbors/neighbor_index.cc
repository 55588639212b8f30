#include "server/learners/neighbors/neighbor_index.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/learners/neighbors/neighbor_index.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace forewarn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Tag>;

HWY_INLINE Vector FarthestInRange(Vector x) { return hn::Max(x, hn::Sub(hn::Set(Tag(), 1), x)); }

HWY_INLINE Vector CompleteDifference(Vector query, Vector point) { return hn::Sub(query, point); }

HWY_INLINE Vector NominalDifference(Vector query, Vector point) {
  return hn::IfThenZeroElse(hn::Eq(query, point), hn::Set(Tag(), 1));
}

HWY_INLINE Vector IncompleteDifference(Vector query, Vector point) {
  const auto has_query = hn::Eq(query, query);
  const auto has_point = hn::Eq(point, point);
  const Vector known = hn::IfThenElse(has_query, query, hn::IfThenElseZero(has_point, point));
  return hn::IfThenElse(hn::And(has_query, has_point), hn::Sub(query, point),
                        FarthestInRange(known));
}

// Adds the squared differences on some axes to four vectors of points.
template <Vector (*Difference)(Vector, Vector)>
HWY_INLINE void AddAxes(size_t count, const float*& query, const NeighborIndex::LeafAxis*& axis,
                        size_t first, Vector& sum0, Vector& sum1, Vector& sum2, Vector& sum3) {
  const Tag tag;
  for (; count > 0; --count, ++query, ++axis) {
    const float* points = axis->data() + first;
    const Vector coordinate = hn::Set(tag, *query);
    const Vector difference0 = Difference(coordinate, hn::Load(tag, points));
    const Vector difference1 = Difference(coordinate, hn::Load(tag, points + hn::Lanes(tag)));
    const Vector difference2 = Difference(coordinate, hn::Load(tag, points + 2 * hn::Lanes(tag)));
    const Vector difference3 = Difference(coordinate, hn::Load(tag, points + 3 * hn::Lanes(tag)));
    sum0 = hn::MulAdd(difference0, difference0, sum0);
    sum1 = hn::MulAdd(difference1, difference1, sum1);
    sum2 = hn::MulAdd(difference2, difference2, sum2);
    sum3 = hn::MulAdd(difference3, difference3, sum3);
  }
}

// Writes the squared distance to each point of a block, and returns the least.
float BlockDistances(const NeighborIndex::Axes& axes, const float* query,
                     const NeighborIndex::LeafAxis* block, float* distances) {
  const Tag tag;
  const size_t lanes = hn::Lanes(tag);
  Vector least = hn::Set(tag, std::numeric_limits<float>::infinity());
  for (size_t first = 0; first < NeighborIndex::kLeafSize; first += 4 * lanes) {
    Vector sum0 = hn::Zero(tag);
    Vector sum1 = sum0;
    Vector sum2 = sum0;
    Vector sum3 = sum0;
    const float* coordinates = query;
    const NeighborIndex::LeafAxis* axis = block;
    AddAxes<CompleteDifference>(axes.complete, coordinates, axis, first, sum0, sum1, sum2, sum3);
    AddAxes<NominalDifference>(axes.nominal, coordinates, axis, first, sum0, sum1, sum2, sum3);
    AddAxes<IncompleteDifference>(axes.incomplete, coordinates, axis, first, sum0, sum1, sum2,
                                  sum3);
    hn::StoreU(sum0, tag, distances + first);
    hn::StoreU(sum1, tag, distances + first + lanes);
    hn::StoreU(sum2, tag, distances + first + 2 * lanes);
    hn::StoreU(sum3, tag, distances + first + 3 * lanes);
    least = hn::Min(least, hn::Min(hn::Min(sum0, sum1), hn::Min(sum2, sum3)));
  }
  return hn::GetLane(hn::MinOfLanes(tag, least));
}

// Lists the positions in a block whose distance is at most `radius`, and returns their number.
size_t FindWithin(const float* distances, float radius, int32_t* places) {
  const Tag tag;
  const hn::RebindToSigned<Tag> place_tag;
  size_t count = 0;
  for (size_t first = 0; first < NeighborIndex::kLeafSize; first += hn::Lanes(tag)) {
    const auto within = hn::Le(hn::LoadU(tag, distances + first), hn::Set(tag, radius));
    count += hn::CompressStore(hn::Iota(place_tag, static_cast<int32_t>(first)),
                               hn::RebindMask(place_tag, within), place_tag, places + count);
  }
  return count;
}

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace forewarn {

HWY_EXPORT(BlockDistances);
HWY_EXPORT(FindWithin);

void NeighborIndex::Build(const Axes& axes, std::span<const float> coordinates,
                          uint32_t point_count) {
  axes_ = axes;
  nodes_.clear();
  blocks_.clear();
  points_.resize(point_count);
  std::iota(points_.begin(), points_.end(), 0);
  offsets_.assign(axes.size(), 0);
  BuildNode(coordinates, points_);
}

// The axis with the greatest spread in a sample of the points. Incomplete axes are left out,
// because they give no lower bound on a distance.
uint32_t NeighborIndex::WidestAxis(std::span<const float> coordinates,
                                   std::span<const uint32_t> points) const {
  uint32_t widest = 0;
  float widest_spread = 0;
  const size_t step = points.size() / 32;
  for (uint32_t axis = 0; axis < axes_.complete + axes_.nominal; ++axis) {
    const float* values = &coordinates[axis * points_.size()];
    float spread = 0;
    for (size_t i = step; i < points.size(); i += step) {
      const float difference = values[points[i]] - values[points[i - step]];
      spread += std::min(difference * difference, 1.0F);
    }
    if (spread > widest_spread) {
      widest = axis;
      widest_spread = spread;
    }
  }
  return widest;
}

void NeighborIndex::BuildNode(std::span<const float> coordinates, std::span<uint32_t> points) {
  const size_t id = nodes_.size();
  nodes_.emplace_back();
  if (points.size() <= kLeafSize) {
    nodes_[id].link = (points.data() - points_.data()) / kLeafSize;
    nodes_[id].point_count = points.size();
    // Unused positions repeat the last point.
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      const float* values = &coordinates[axis * points_.size()];
      LeafAxis& leaf = blocks_.emplace_back();
      leaf.fill(values[points.back()]);
      std::ranges::transform(points, leaf.begin(), [&](uint32_t point) { return values[point]; });
    }
    return;
  }
  // The left side gets a whole number of leaves, so that only the last leaf has unused positions.
  const size_t left_count = (points.size() + kLeafSize - 1) / kLeafSize / 2 * kLeafSize;
  // If there is no axis to divide by, these bounds make every search visit both sides.
  Node node = {0, 0, 0, std::numeric_limits<float>::max(), std::numeric_limits<float>::lowest()};
  if (axes_.complete + axes_.nominal > 0) {
    node.axis = WidestAxis(coordinates, points);
    const auto value = [values = &coordinates[node.axis * points_.size()]](uint32_t point) {
      return values[point];
    };
    std::ranges::nth_element(points, points.begin() + left_count, {}, value);
    node.left_highest = value(std::ranges::max(points.first(left_count), {}, value));
    node.right_lowest = value(points[left_count]);
  }
  BuildNode(coordinates, points.first(left_count));
  node.link = nodes_.size();
  nodes_[id] = node;
  BuildNode(coordinates, points.subspan(left_count));
}

uint32_t NeighborIndex::LeafOf(const float* query) const {
  uint32_t id = 0;
  while (nodes_[id].point_count == 0)
    id = nodes_[id].is_nearer_left(query) ? id + 1 : nodes_[id].link;
  return id;
}

std::span<const uint32_t> NeighborIndex::Search(const float* query) {
  query_ = query;
  // Rounding the coordinates to floats changes a distance by less than this. SearchLeaf allows for
  // the relative error of the sum as well.
  rounding_error_ =
      4 * std::numeric_limits<float>::epsilon() * std::sqrt(static_cast<float>(axes_.size()));
  radius_ = std::numeric_limits<float>::infinity();
  matches_.clear();
  SearchNode(0, 0);
  nearest_.clear();
  for (const Match& match : matches_) {
    if (match.squared_distance <= radius_) nearest_.push_back(match.point);
  }
  return nearest_;
}

void NeighborIndex::SearchNode(uint32_t id, float least_distance) {
  const Node& node = nodes_[id];
  if (node.point_count > 0) {
    SearchLeaf(node);
    return;
  }
  const bool left_first = node.is_nearer_left(query_);
  SearchNode(left_first ? id + 1 : node.link, least_distance);

  float gap = std::max({0.0F, node.past_left(query_), node.before_right(query_)});
  if (node.axis >= axes_.complete) gap = std::min(gap, 1.0F);
  const float old_offset = offsets_[node.axis];
  const float offset = std::max(old_offset, gap * gap);
  least_distance += offset - old_offset;
  if (least_distance > radius_) return;
  offsets_[node.axis] = offset;
  SearchNode(left_first ? node.link : id + 1, least_distance);
  offsets_[node.axis] = old_offset;
}

void NeighborIndex::SearchLeaf(const Node& leaf) {
  alignas(64) std::array<float, kLeafSize> distances;
  const LeafAxis* block = blocks_.data() + leaf.link * axes_.size();
  const float least = HWY_DYNAMIC_DISPATCH(BlockDistances)(axes_, query_, block, distances.data());
  if (least > radius_) return;
  const float farthest =
      std::sqrt(least) * (1 + 1e-5F + 2e-7F * static_cast<float>(axes_.size())) + rounding_error_;
  radius_ = std::min(radius_, farthest * farthest);
  std::array<int32_t, kLeafSize> places;
  const size_t count = HWY_DYNAMIC_DISPATCH(FindWithin)(distances.data(), radius_, places.data());
  for (size_t i = 0; i < count && places[i] < static_cast<int32_t>(leaf.point_count); ++i) {
    matches_.push_back({points_[leaf.link * kLeafSize + places[i]], distances[places[i]]});
  }
}

}  // namespace forewarn
#endif
