#include "server/learners/simd/bin_edges.h"

#include <algorithm>
#include <numeric>

#include "server/learners/simd/vector_math.h"

namespace forewarn {
namespace {

constexpr uint32_t kQuantileBins = 30;
constexpr uint32_t kMaxNominalValues = 45;

// Shares the rows evenly among the bins. A very common value gets a bin of its own.
void PlaceQuantileEdges(const Column& column, std::span<int32_t> edges) {
  std::span<const Row> rest = column.sorted_rows();
  const auto code_of = [&](Row row) -> int32_t { return column.codes()[row]; };
  for (size_t i = 1; i < edges.size(); ++i) {
    const size_t share = rest.size() / (edges.size() - i);
    edges[i] = share < rest.size() ? std::max(code_of(rest[share]), edges[i - 1] + 1)
                                   : static_cast<int32_t>(column.cardinality());
    rest = {std::ranges::lower_bound(rest, edges[i], {}, code_of), rest.end()};
  }
}

std::vector<uint8_t> OrdinalsByRow(const Column& column, std::span<const int32_t> edges) {
  // Shifted by one, so that kMissing wraps around to the first element.
  std::vector<uint8_t> ordinal_of_code(size_t{column.cardinality()} + 1);
  for (size_t ordinal = 1; ordinal < edges.size(); ++ordinal) {
    const uint32_t end = std::min<uint32_t>(edges[ordinal], column.cardinality());
    for (uint32_t code = edges[ordinal - 1]; code < end; ++code)
      ordinal_of_code[code + 1] = ordinal;
  }
  std::vector<uint8_t> ordinals(column.codes().size());
  std::ranges::transform(column.codes(), ordinals.begin(),
                         [&](uint32_t code) { return ordinal_of_code[code + 1]; });
  return ordinals;
}

BinEdges::Feature ChooseEdges(const Column& column, size_t lanes) {
  BinEdges::Feature feature = {BinLayout::kNone, column.numeric(), column.has_missing(), 0, {}, {}};
  const uint32_t value_count = column.cardinality();
  if (lanes == 1 || (!column.numeric() && value_count > kMaxNominalValues)) return feature;
  const bool by_quantile = column.numeric() && value_count > kQuantileBins;
  const size_t step = lanes - 1;
  feature.layout = by_quantile ? BinLayout::kQuantiles : BinLayout::kPerValue;
  feature.block_count =
      ((by_quantile ? kQuantileBins : std::max(value_count, 1U)) + step - 1) / step;
  std::vector<int32_t> edges(feature.block_count * step + 1);
  std::iota(edges.begin(), edges.end(), 0);
  if (by_quantile) PlaceQuantileEdges(column, edges);
  for (size_t block = 0; block < feature.block_count; ++block) {
    std::copy_n(&edges[block * step], lanes, std::back_inserter(feature.edges));
  }
  feature.ordinals = OrdinalsByRow(column, edges);
  return feature;
}

}  // namespace

BinEdges::BinEdges(const Table& table) : lanes_(std::min(FloatsPerVector(), kMaxLanes)) {
  for (const Column& column : table.features()) features_.push_back(ChooseEdges(column, lanes_));
  edges_above_.resize(kMaxNominalValues + 1);
  for (uint32_t ordinal = 0; ordinal < edges_above_.size(); ++ordinal) {
    for (uint32_t edge = 0; edge < kMaxEdges; ++edge) {
      edges_above_[ordinal][edge] = ordinal <= Ordinal(edge) ? 0xffff : 0;
    }
  }
}

}  // namespace forewarn
