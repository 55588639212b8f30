#pragma once

// Glossary of the histograms that bound a node's splits:
//   edge     A code that divides a feature's values into those below it and the rest. A feature's
//            edges are numbered from 0, and edge 0 is always code 0.
//   bin      The codes between two consecutive edges. It has the number of its upper edge.
//   block    As many consecutive edges as one SIMD vector has lanes. With kPerValue and kQuantiles,
//            each block repeats the last edge of the one before, so that no bin spans two blocks.
//   ordinal  An edge's or a bin's number when those repeats are not counted. The rows without a
//            value are in the bin with ordinal 0.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "server/table/table.h"

namespace forewarn {

inline constexpr size_t kMaxLanes = 16;

// A set of one feature's edges fits in a 64-bit mask.
inline constexpr size_t kMaxEdges = 64;

// Where a feature's edges lie.
enum class BinLayout : uint8_t {
  // The feature has no histogram: it has too many nominal values, or the processor has no SIMD.
  kNone,
  // Each value has a bin of its own.
  kPerValue,
  // The bins hold about equally many rows, so one may hold several values.
  kQuantiles,
  // For a small node: an edge just above each row's code, and some unused edges, in no order.
  kPerRow,
};

// The edges of each of a table's features, for all but small nodes. Test rows help to place them,
// which leaks nothing: edges affect how fast the best split is found, but never which it is.
class BinEdges {
 public:
  struct Feature {
    BinLayout layout;
    bool numeric;
    bool has_missing;
    uint32_t block_count;
    // Block after block.
    std::vector<int32_t> edges;
    // By row, the ordinal of its bin. These take a quarter of the cache that the codes would.
    std::vector<uint8_t> ordinals;
  };

  // For each edge, all ones if a bin lies below it, and otherwise 0.
  struct alignas(64) EdgesAbove : std::array<uint16_t, kMaxEdges> {};

  // The table must outlive this.
  explicit BinEdges(const Table& table);

  // How many edges one of this processor's vectors holds. It is a power of two.
  size_t lanes() const { return lanes_; }

  uint32_t Ordinal(uint32_t edge) const { return edge - (edge >> std::countr_zero(lanes_)); }

  // A mask of the ordinals of the bins between two edges.
  uint64_t OrdinalsBetween(uint32_t low, uint32_t high) const {
    return (uint64_t{2} << Ordinal(high)) - (uint64_t{2} << Ordinal(low));
  }

  // By the bin's ordinal.
  const EdgesAbove* edges_above() const { return edges_above_.data(); }

  const Feature& operator[](uint32_t index) const { return features_[index]; }

 private:
  size_t lanes_;
  std::vector<Feature> features_;
  std::vector<EdgesAbove> edges_above_;
};

}  // namespace forewarn
