#include "server/learners/simd/histograms.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/learners/simd/histograms.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace forewarn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<int32_t, kMaxLanes>;

// Counts several blocks in one pass over the rows, so that the processor can overlap the additions.
template <size_t kBatch>
void CountBatch(const NodeRows& node, int shift, const Histograms::Job* jobs,
                Lanes<int32_t>* counts) {
  const Tag tag;
  const size_t class_count = node.class_count();
  const size_t stride = jobs[0].codes.stride;
  const uint32_t* codes[kBatch];
  hn::Vec<Tag> edges[kBatch];
  for (size_t i = 0; i < kBatch; ++i) {
    codes[i] = jobs[i].codes.first;
    edges[i] = hn::LoadU(tag, jobs[i].edges);
  }
  for (size_t node_class = 0; node_class < class_count; ++node_class) {
    hn::Vec<Tag> sums[kBatch];
    for (size_t i = 0; i < kBatch; ++i) sums[i] = hn::Zero(tag);
    for (const WeightedRow& row : node.rows(node_class)) {
      const auto weight = hn::Set(tag, static_cast<int32_t>(row.weight >> shift));
      for (size_t i = 0; i < kBatch; ++i) {
        const auto code = hn::Set(tag, static_cast<int32_t>(codes[i][row.row * stride]));
        sums[i] = hn::IfThenElse(hn::Lt(code, edges[i]), hn::Add(sums[i], weight), sums[i]);
      }
    }
    for (size_t i = 0; i < kBatch; ++i) {
      hn::Store(sums[i], tag, counts[i * class_count + node_class].data());
    }
  }
}

void CountAll(const NodeRows& node, int shift, std::span<const Histograms::Job> jobs,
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

// Up to this many rows, an edge for every row costs less than searching inside bins afterwards.
constexpr size_t kSmallNode = 47;

}  // namespace

HWY_EXPORT(CountAll);

void Histograms::SetFold(const Fold& fold) {
  fold_ = &fold;
  lane_bits_ = std::countr_zero(fold.bin_edges().lanes());
  features_.resize(fold.feature_count());
  jobs_.resize(features_.size() * max_blocks());
  row_edges_.resize(features_.size() * kMaxEdges);
  counts_.resize(jobs_.size() * fold.class_count());
}

std::span<const Histograms::Feature> Histograms::Count(const NodeRows& node,
                                                       std::span<const uint32_t> features) {
  const int needed_bits = std::bit_width(static_cast<uint64_t>(node.weight()));
  shift_ = node.whole() ? kWeightBits : std::max(needed_bits - 31, 0);
  exact_ = node.whole() || shift_ == 0;

  const std::span<const WeightedRow> rows = node.rows();
  class_count_ = node.class_count();
  const bool small = rows.size() <= kSmallNode && exact_ && lanes() > 1;
  const uint32_t row_blocks = (rows.size() >> lane_bits_) + 1;

  size_t job_count = 0;
  for (size_t i = 0; i < features.size(); ++i) {
    const BinEdges::Feature& shared = fold_->bin_edges()[features[i]];
    const Codes codes = fold_->codes(features[i]);
    Feature& feature = features_[i];
    feature = {shared.layout,      shared.numeric,      shared.has_missing,
               shared.block_count, shared.edges.data(), counts_.data() + job_count * class_count_};
    if (small && shared.numeric &&
        (shared.layout == BinLayout::kQuantiles || shared.block_count > row_blocks)) {
      // The first edge stays 0. Edges left over from other nodes are harmless.
      int32_t* edges = &row_edges_[i * kMaxEdges];
      for (size_t j = 0; j < rows.size(); ++j) edges[j + 1] = codes[rows[j].row] + 1;
      feature.layout = BinLayout::kPerRow;
      feature.block_count = row_blocks;
      feature.edges = edges;
    }
    for (size_t block = 0; block < feature.block_count; ++block) {
      jobs_[job_count++] = {codes, feature.edges + (block << lane_bits_)};
    }
  }
  HWY_DYNAMIC_DISPATCH(CountAll)(node, shift_, {jobs_.data(), job_count}, counts_.data());
  return {features_.data(), features.size()};
}

}  // namespace forewarn
#endif
