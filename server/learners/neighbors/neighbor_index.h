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
  // How many axes there are of each kind. A point's coordinates come in this order.
  struct Axes {
    size_t size() const { return complete + nominal + incomplete; }

    // Numeric features with no missing values.
    size_t complete = 0;
    // Nominal features. Two codes differ by 0 if they are equal, and otherwise by 1.
    size_t nominal = 0;
    // Numeric features with missing values. Those are NaN, which is as far from a number as the
    // range from 0 to 1 allows.
    size_t incomplete = 0;
  };

  static constexpr size_t kLeafSize = 128;

  // One coordinate of a leaf's points. A leaf's axes form its block.
  struct alignas(64) LeafAxis : std::array<float, kLeafSize> {};

  // `coordinates` holds point_count values for each axis in turn.
  void Build(const Axes& axes, std::span<const float> coordinates, uint32_t point_count);

  // The leaf that a search starts in. Sorting the queries by it keeps leaves in the CPU cache.
  uint32_t LeafOf(const float* query) const;

  // The nearest points, and all that are within rounding error of being nearest. The result lasts
  // until the next call.
  std::span<const uint32_t> Search(const float* query);

 private:
  struct Match {
    uint32_t point;
    float squared_distance;
  };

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
  float rounding_error_ = 0;
  // The squared distance beyond which a point cannot be the nearest.
  float radius_ = 0;
  std::vector<Match> matches_;
  std::vector<uint32_t> nearest_;
};

}  // namespace forewarn
