#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/fold.h"
#include "server/learners/node_rows.h"

namespace forewarn {

// One vector's worth of values; a processor with narrower vectors uses only the first few.
template <typename T>
struct alignas(64) Lanes : std::array<T, kMaxLanes> {};

// Cumulative class histograms of a node's rows, made without sorting them. bin_edges.h defines
// edges, bins and blocks.
//
// For each class and edge, a histogram holds the weight of the rows below the edge. Rows without a
// value count as below every edge, so edge 0 counts exactly those. A block of edges takes one SIMD
// comparison and one addition per row. Whole weights are added in 16 bits, two blocks at once.
class Histograms {
 public:
  struct Feature {
    BinLayout layout;
    bool numeric;
    // False only if all of the node's rows have a value.
    bool has_missing;
    uint32_t block_count;
    // Block after block.
    const int32_t* edges;
    // For each block in turn, each node class's weights, in units of 2^shift().
    const Lanes<int32_t>* counts;
  };

  // The fold must outlive its use.
  void SetFold(const Fold& fold);

  // The result, one entry for each feature listed, lasts until the next call.
  std::span<const Feature> Count(const NodeRows& node, std::span<const uint32_t> features);

  // The weight of a node class's rows below an edge. It is rounded down unless exact() holds.
  Weight Below(const Feature& feature, size_t edge, size_t node_class) const {
    return Weight{feature.counts[(edge >> lane_bits_) * class_count_ + node_class]
                                [edge & (lanes() - 1)]}
           << shift_;
  }

  size_t lanes() const { return size_t{1} << lane_bits_; }
  size_t max_blocks() const { return kMaxEdges >> lane_bits_; }
  int shift() const { return shift_; }
  // False if the units are too coarse for the rows' weights, which then round down.
  bool exact() const { return exact_; }

  // One block of one feature, to be counted by comparing codes with edges.
  struct CodeJob {
    Codes codes;
    const int32_t* edges;
    Lanes<int32_t>* counts;
  };

  // Two blocks of one feature, to be counted by looking up the edges above each row's bin.
  struct OrdinalJob {
    const uint8_t* ordinals;
    Lanes<int32_t>* counts;
  };

 private:
  void CountByCodes(const NodeRows& node, std::span<const uint32_t> features);
  void CountByOrdinals(const NodeRows& node, std::span<const uint32_t> features);

  const Fold* fold_ = nullptr;
  int lane_bits_ = 0;

  size_t class_count_ = 0;
  int shift_ = 0;
  bool exact_ = true;
  std::vector<Feature> features_;
  std::vector<CodeJob> code_jobs_;
  std::vector<OrdinalJob> ordinal_jobs_;
  std::vector<int32_t> row_edges_;
  std::vector<Lanes<int32_t>> counts_;
};

}  // namespace forewarn
