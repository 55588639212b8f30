#include "server/learners/simd/probe_grids.h"

#include <algorithm>
#include <numeric>

#include "server/learners/simd/vector_math.h"

namespace forewarn {
namespace {

constexpr uint32_t kBucketCount = 30;
constexpr uint32_t kMostNominalValues = 45;

// Shares the rows evenly among the buckets, with a very common value in a bucket of its own.
void PlaceBuckets(const Column& column, std::span<int32_t> limits) {
  std::span<const Row> rest = column.sorted_rows();
  const auto code_of = [&](Row row) -> int32_t { return column.codes()[row]; };
  for (size_t i = 1; i < limits.size(); ++i) {
    const size_t share = rest.size() / (limits.size() - i);
    limits[i] = share < rest.size() ? std::max(code_of(rest[share]), limits[i - 1] + 1)
                                    : static_cast<int32_t>(column.cardinality());
    rest = {std::ranges::lower_bound(rest, limits[i], {}, code_of), rest.end()};
  }
}

ProbeGrids::Grid MakeGrid(const Column& column, size_t lanes) {
  ProbeGrids::Grid grid = {
      column.codes().data(), ProbeLayout::kNone, column.numeric(), column.has_missing(), 0, {}};
  const uint32_t value_count = column.cardinality();
  if (lanes == 1 || (!column.numeric() && value_count > kMostNominalValues)) return grid;
  const bool bucketed = column.numeric() && value_count > kBucketCount;
  const size_t step = lanes - 1;
  grid.layout = bucketed ? ProbeLayout::kBuckets : ProbeLayout::kValues;
  grid.probe_count = ((bucketed ? kBucketCount : std::max(value_count, 1U)) + step - 1) / step;
  std::vector<int32_t> limits(grid.probe_count * step + 1);
  std::iota(limits.begin(), limits.end(), 0);
  if (bucketed) PlaceBuckets(column, limits);
  for (size_t probe = 0; probe < grid.probe_count; ++probe) {
    std::copy_n(&limits[probe * step], lanes, std::back_inserter(grid.limits));
  }
  return grid;
}

}  // namespace

ProbeGrids::ProbeGrids(const Table& table) : lanes_(std::min(FloatsPerVector(), kMostLanes)) {
  for (const Column& column : table.features()) grids_.push_back(MakeGrid(column, lanes_));
}

}  // namespace forewarn
