#include "server/learners/simd/probes.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/learners/simd/probes.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace forewarn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<int32_t, kMostLanes>;

// Several probes share one pass over the rows, and their additions overlap.
template <size_t kBatch>
void CountBatch(const NodeRows& node, int shift, const Probes::Job* jobs, Lanes<int32_t>* counts) {
  const Tag tag;
  const size_t class_count = node.class_count();
  const uint32_t* codes[kBatch];
  hn::Vec<Tag> limits[kBatch];
  for (size_t i = 0; i < kBatch; ++i) {
    codes[i] = jobs[i].codes;
    limits[i] = hn::LoadU(tag, jobs[i].limits);
  }
  for (size_t node_class = 0; node_class < class_count; ++node_class) {
    hn::Vec<Tag> sums[kBatch];
    for (size_t i = 0; i < kBatch; ++i) sums[i] = hn::Zero(tag);
    for (const WeightedRow& row : node.rows(node_class)) {
      const auto weight = hn::Set(tag, static_cast<int32_t>(row.weight >> shift));
      for (size_t i = 0; i < kBatch; ++i) {
        const auto code = hn::Set(tag, static_cast<int32_t>(codes[i][row.row]));
        sums[i] = hn::IfThenElse(hn::Lt(code, limits[i]), hn::Add(sums[i], weight), sums[i]);
      }
    }
    for (size_t i = 0; i < kBatch; ++i) {
      hn::Store(sums[i], tag, counts[i * class_count + node_class].data());
    }
  }
}

void CountAll(const NodeRows& node, int shift, std::span<const Probes::Job> jobs,
              Lanes<int32_t>* counts) {
  static constexpr std::array kBatches = {CountBatch<1>, CountBatch<2>, CountBatch<3>,
                                          CountBatch<4>, CountBatch<5>, CountBatch<6>,
                                          CountBatch<7>, CountBatch<8>};
  for (size_t first = 0; first < jobs.size(); first += kBatches.size()) {
    kBatches[std::min(jobs.size() - first, kBatches.size()) - 1](
        node, shift, &jobs[first], counts + first * node.class_count());
  }
}

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace forewarn {
namespace {

// Up to this many rows, trying every row's value costs less than searching buckets afterwards.
constexpr size_t kSmallNode = 47;

}  // namespace

HWY_EXPORT(CountAll);

void Probes::SetFold(const Fold& fold) {
  grids_ = &fold.grids();
  lane_bits_ = std::countr_zero(grids_->lanes());
  features_.resize(fold.feature_count());
  jobs_.resize(features_.size() * most_probes());
  row_limits_.resize(features_.size() * kMostFeatureLanes);
  counts_.resize(jobs_.size() * fold.class_count());
}

std::span<const Probes::Feature> Probes::Count(const NodeRows& node,
                                               std::span<const uint32_t> features) {
  const int needed_bits = std::bit_width(static_cast<uint64_t>(node.weight()));
  shift_ = node.whole() ? kWeightBits : std::max(needed_bits - 31, 0);
  exact_ = node.whole() || shift_ == 0;

  const std::span<const WeightedRow> rows = node.rows();
  class_count_ = node.class_count();
  const bool small = rows.size() <= kSmallNode && exact_ && lanes() > 1;
  const uint32_t row_probes = (rows.size() >> lane_bits_) + 1;

  size_t job_count = 0;
  for (size_t i = 0; i < features.size(); ++i) {
    const ProbeGrids::Grid& grid = (*grids_)[features[i]];
    Feature& feature = features_[i];
    feature = {grid.layout,      grid.numeric,       grid.has_missing,
               grid.probe_count, grid.limits.data(), counts_.data() + job_count * class_count_};
    if (small && grid.numeric &&
        (grid.layout == ProbeLayout::kBuckets || grid.probe_count > row_probes)) {
      // The first limit stays 0. Those left over from other nodes are harmless.
      int32_t* limits = &row_limits_[i * kMostFeatureLanes];
      for (size_t j = 0; j < rows.size(); ++j) limits[j + 1] = grid.codes[rows[j].row] + 1;
      feature.layout = ProbeLayout::kRows;
      feature.probe_count = row_probes;
      feature.limits = limits;
    }
    for (size_t probe = 0; probe < feature.probe_count; ++probe) {
      jobs_[job_count++] = {grid.codes, feature.limits + (probe << lane_bits_)};
    }
  }
  HWY_DYNAMIC_DISPATCH(CountAll)(node, shift_, {jobs_.data(), job_count}, counts_.data());
  return {features_.data(), features.size()};
}

}  // namespace forewarn
#endif
