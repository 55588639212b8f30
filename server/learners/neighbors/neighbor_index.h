#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace forewarn {

// Finds the points that may be nearest to a query, in single precision and with a margin for its
// rounding. It is a k-d tree (Friedman, Bentley and Finkel 1977) whose leaves are large and stored
// axis by axis, so that a whole leaf is measured with vector instructions.
class NeighborIndex {
 public:
  // A point's coordinates come in this order.
  struct Axes {
    size_t size() const { return plain + nominal + gappy; }

    // Numbers.
    size_t plain = 0;
    // Whole numbers, which differ by 0 or 1.
    size_t nominal = 0;
    // Numbers, mostly from 0 to 1, or NaN, which is as far from a number as that range allows.
    size_t gappy = 0;
  };

  static constexpr size_t kLeafSize = 128;

  // One coordinate of a leaf's points. A leaf's axes form its block.
  struct alignas(64) LeafAxis : std::array<float, kLeafSize> {};

  // `coordinates` holds point_count values for each axis in turn.
  void Build(const Axes& axes, std::span<const float> coordinates, uint32_t point_count);

  // The leaf that a search starts in. Queries in this order find most leaves in the cache.
  uint32_t HomeLeaf(const float* query) const;

  struct Match {
    uint32_t point;
    float squared_distance;
  };

  // The nearest points and any that rounding could have mistaken for farther. They last until the
  // next call.
  std::span<const Match> Search(const float* query);

 private:
  struct Node {
    float past_left(const float* query) const { return query[axis] - left_highest; }
    float before_right(const float* query) const { return right_lowest - query[axis]; }
    bool is_nearer_left(const float* query) const {
      return past_left(query) <= before_right(query);
    }

    // For a leaf, its block; otherwise the right child. The left child is the next node.
    uint32_t link;
    // 0 unless this is a leaf.
    uint32_t point_count;
    uint32_t axis;
    float left_highest;
    float right_lowest;
  };

  void BuildNode(std::span<const float> coordinates, std::span<uint32_t> points);
  uint32_t WidestAxis(std::span<const float> coordinates, std::span<const uint32_t> points) const;
  void SearchNode(uint32_t id, float least_distance);
  void SearchLeaf(const Node& leaf);

  Axes axes_;
  std::vector<Node> nodes_;
  // Block b holds points_[b * kLeafSize] onwards.
  std::vector<uint32_t> points_;
  std::vector<LeafAxis> blocks_;

  const float* query_ = nullptr;
  // By axis, the squared distance from the query to the node being searched.
  std::vector<float> offsets_;
  float slack_ = 0;
  float reach_ = 0;
  std::vector<Match> matches_;
};

}  // namespace forewarn
