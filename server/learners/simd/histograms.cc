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
void CountCodeBatch(const NodeRows& node, int shift, const Histograms::CodeJob* jobs) {
  const Tag tag;
  const size_t stride = jobs[0].codes.stride;
  const uint32_t* codes[kBatch];
  hn::Vec<Tag> edges[kBatch];
  for (size_t i = 0; i < kBatch; ++i) {
    codes[i] = jobs[i].codes.first;
    edges[i] = hn::LoadU(tag, jobs[i].edges);
  }
  for (size_t node_class = 0; node_class < node.class_count(); ++node_class) {
    hn::Vec<Tag> sums[kBatch];
    for (size_t i = 0; i < kBatch; ++i) sums[i] = hn::Zero(tag);
    for (const WeightedRow& row : node.rows(node_class)) {
      const auto weight = hn::Set(tag, static_cast<int32_t>(row.weight >> shift));
      for (size_t i = 0; i < kBatch; ++i) {
        const auto code = hn::Set(tag, static_cast<int32_t>(codes[i][row.row * stride]));
        sums[i] = hn::IfThenElse(hn::Lt(code, edges[i]), hn::Add(sums[i], weight), sums[i]);
      }
    }
    for (size_t i = 0; i < kBatch; ++i) hn::Store(sums[i], tag, jobs[i].counts[node_class].data());
  }
}

void CountCodes(const NodeRows& node, int shift, std::span<const Histograms::CodeJob> jobs) {
  static constexpr std::array kBatches = {CountCodeBatch<1>, CountCodeBatch<2>, CountCodeBatch<3>,
                                          CountCodeBatch<4>, CountCodeBatch<5>, CountCodeBatch<6>,
                                          CountCodeBatch<7>, CountCodeBatch<8>};
  for (size_t first = 0; first < jobs.size(); first += kBatches.size()) {
    kBatches[std::min(jobs.size() - first, kBatches.size()) - 1](node, shift, &jobs[first]);
  }
}

#if HWY_TARGET == HWY_SCALAR

// Without SIMD no feature has bins.
void CountOrdinals(const NodeRows&, const uint16_t*, std::span<const Histograms::OrdinalJob>) {}

#else

// `above` points into the first element of BinEdges::edges_above, at the two blocks' first edge.
template <size_t kBatch>
void CountOrdinalBatch(const NodeRows& node, const uint16_t* above,
                       const Histograms::OrdinalJob* jobs) {
  // No row weighs more than 255 rows, so this many cannot overflow 16 bits.
  constexpr size_t kRowsPerRun = 256;
  const Tag tag;
  const hn::Repartition<uint16_t, Tag> short_tag;
  const hn::Half<decltype(short_tag)> half_tag;
  const size_t class_count = node.class_count();
  const uint8_t* ordinals[kBatch];
  for (size_t i = 0; i < kBatch; ++i) ordinals[i] = jobs[i].ordinals;
  for (size_t node_class = 0; node_class < class_count; ++node_class) {
    const std::span<const WeightedRow> rows = node.rows(node_class);
    for (size_t first = 0; first < rows.size(); first += kRowsPerRun) {
      hn::Vec<decltype(short_tag)> sums[kBatch];
      for (size_t i = 0; i < kBatch; ++i) sums[i] = hn::Zero(short_tag);
      for (const WeightedRow& row :
           rows.subspan(first, std::min(kRowsPerRun, rows.size() - first))) {
        const auto weight = hn::Set(short_tag, row.weight >> kWeightBits);
        for (size_t i = 0; i < kBatch; ++i) {
          const auto mask = hn::Load(short_tag, above + ordinals[i][row.row] * kMaxEdges);
          sums[i] = hn::Add(sums[i], hn::And(weight, mask));
        }
      }
      const auto add = [&](auto run, Lanes<int32_t>& counts) HWY_ATTR {
        const auto before = first == 0 ? hn::Zero(tag) : hn::Load(tag, counts.data());
        hn::Store(hn::Add(before, hn::PromoteTo(tag, run)), tag, counts.data());
      };
      for (size_t i = 0; i < kBatch; ++i) {
        add(hn::LowerHalf(half_tag, sums[i]), jobs[i].counts[node_class]);
        add(hn::UpperHalf(half_tag, sums[i]), jobs[i].counts[class_count + node_class]);
      }
    }
  }
}

void CountOrdinals(const NodeRows& node, const uint16_t* above,
                   std::span<const Histograms::OrdinalJob> jobs) {
  static constexpr std::array kBatches = {
      CountOrdinalBatch<1>, CountOrdinalBatch<2>, CountOrdinalBatch<3>, CountOrdinalBatch<4>,
      CountOrdinalBatch<5>, CountOrdinalBatch<6>, CountOrdinalBatch<7>, CountOrdinalBatch<8>};
  for (size_t first = 0; first < jobs.size(); first += kBatches.size()) {
    kBatches[std::min(jobs.size() - first, kBatches.size()) - 1](node, above, &jobs[first]);
  }
}

#endif

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace forewarn {
namespace {

// Up to this many rows, an edge for every row costs less than searching inside bins afterwards.
constexpr size_t kSmallNode = 47;

}  // namespace

HWY_EXPORT(CountCodes);
HWY_EXPORT(CountOrdinals);

void Histograms::SetFold(const Fold& fold) {
  fold_ = &fold;
  lane_bits_ = std::countr_zero(fold.bin_edges().lanes());
  features_.resize(fold.feature_count());
  code_jobs_.resize(features_.size() * max_blocks());
  ordinal_jobs_.resize(features_.size());
  row_edges_.resize(features_.size() * kMaxEdges);
  counts_.resize(code_jobs_.size() * fold.class_count());
}

std::span<const Histograms::Feature> Histograms::Count(const NodeRows& node,
                                                       std::span<const uint32_t> features) {
  const int needed_bits = std::bit_width(static_cast<uint64_t>(node.weight()));
  shift_ = node.whole() ? kWeightBits : std::max(needed_bits - 31, 0);
  exact_ = node.whole() || shift_ == 0;

  class_count_ = node.class_count();
  if (node.whole() && node.rows().size() > kSmallNode) {
    CountByOrdinals(node, features);
  } else {
    CountByCodes(node, features);
  }
  for (Feature& feature : std::span(features_).first(features.size())) {
    if (!feature.has_missing || !exact_ || feature.layout == BinLayout::kNone) continue;
    int32_t missing = 0;
    for (size_t i = 0; i < class_count_; ++i) missing |= feature.counts[i][0];
    feature.has_missing = missing != 0;
  }
  return {features_.data(), features.size()};
}

void Histograms::CountByCodes(const NodeRows& node, std::span<const uint32_t> features) {
  const std::span<const WeightedRow> rows = node.rows();
  const bool small = rows.size() <= kSmallNode && exact_ && lanes() > 1;
  const uint32_t row_blocks = (rows.size() >> lane_bits_) + 1;
  CodeJob* job = code_jobs_.data();
  Lanes<int32_t>* counts = counts_.data();
  for (size_t i = 0; i < features.size(); ++i) {
    const BinEdges::Feature& shared = fold_->bin_edges()[features[i]];
    const Codes codes = fold_->codes(features[i]);
    Feature& feature = features_[i];
    feature = {shared.layout,      shared.numeric,      shared.has_missing,
               shared.block_count, shared.edges.data(), counts};
    if (small && shared.numeric &&
        (shared.layout == BinLayout::kQuantiles || shared.block_count > row_blocks)) {
      // The first edge stays 0. Edges left over from other nodes are harmless.
      int32_t* edges = &row_edges_[i * kMaxEdges];
      for (size_t j = 0; j < rows.size(); ++j) edges[j + 1] = codes[rows[j].row] + 1;
      feature.layout = BinLayout::kPerRow;
      feature.block_count = row_blocks;
      feature.edges = edges;
    }
    for (size_t block = 0; block < feature.block_count; ++block, counts += class_count_) {
      *job++ = {codes, feature.edges + (block << lane_bits_), counts};
    }
  }
  HWY_DYNAMIC_DISPATCH(CountCodes)(node, shift_, {code_jobs_.data(), job});
}

void Histograms::CountByOrdinals(const NodeRows& node, std::span<const uint32_t> features) {
  const BinEdges& bin_edges = fold_->bin_edges();
  for (uint32_t block = 0, most_blocks = 1; block < most_blocks; block += 2) {
    OrdinalJob* job = ordinal_jobs_.data();
    Lanes<int32_t>* counts = counts_.data();
    for (size_t i = 0; i < features.size(); ++i) {
      const BinEdges::Feature& shared = bin_edges[features[i]];
      features_[i] = {shared.layout,      shared.numeric,      shared.has_missing,
                      shared.block_count, shared.edges.data(), counts};
      if (block < shared.block_count)
        *job++ = {shared.ordinals.data(), counts + block * class_count_};
      // An odd number of blocks is followed by an unused one.
      counts += (shared.block_count + shared.block_count % 2) * class_count_;
      most_blocks = std::max(most_blocks, shared.block_count);
    }
    HWY_DYNAMIC_DISPATCH(CountOrdinals)
    (node, &bin_edges.edges_above()[0][block << lane_bits_], {ordinal_jobs_.data(), job});
  }
}

}  // namespace forewarn
#endif
