#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/neighbors/axis.h"

namespace forewarn {

// Finds the points that may be nearest to a query by measuring all of them, in single precision and
// with a margin for its rounding. That beats NeighborIndex where a tree can rule out little.
//
// Since (q - p)² = q² - 2qp + p², and q² is the same for all points, the numeric part of the
// distances is a matrix product. Each numeric feature gives the product one "term", or three if
// it has missing values. A nominal feature's term is compared, not multiplied.
class NeighborScan {
 public:
  // The most queries that Measure takes.
  static constexpr size_t kBatchSize = 24;
  // Points are stored in panels of this many, term by term.
  static constexpr size_t kPanelSize = 64;
  struct alignas(64) PanelTerm : std::array<float, kPanelSize> {};

  // The axes must outlive their use.
  void Build(std::span<const Axis> axes, std::span<const Row> points);

  // `axes` are those of Build, for the queries' columns.
  void Measure(std::span<const Axis> axes, std::span<const Row> queries);

  // The indexes of the nearest points to one of the last queries, and of all that are within
  // rounding error of being nearest. The result lasts until the next call.
  std::span<const uint32_t> Nearest(size_t query);

 private:
  void FillPanel(std::span<const Row> points, size_t panel);

  std::span<const Axis> axes_;
  // By axis, a typical value. Measuring from it keeps the terms small, and with them the rounding.
  std::vector<double> centres_;
  // The multiplied terms come first, and then the compared ones.
  size_t product_count_ = 0;
  size_t term_count_ = 0;
  // Times a point's or a query's sum of squared terms, a bound on its part of the rounding error.
  float relative_error_ = 0;

  std::vector<PanelTerm> panels_;
  // By point: p² less the point's margin, and twice that margin.
  std::vector<float> starts_;
  std::vector<float> spreads_;
  // Term by term, kBatchSize values each.
  std::vector<float> queries_;
  std::array<float, kBatchSize> query_squares_ = {};
  // For each query in turn, each point's squared distance less q² and less the point's margin.
  std::vector<float> distances_;
  std::vector<uint32_t> nearest_;
};

}  // namespace forewarn
