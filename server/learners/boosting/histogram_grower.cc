#include "server/learners/boosting/histogram_grower.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace forewarn {
namespace {

constexpr size_t kLeastRowsToSplit = 8;
// The sum of second derivatives that each side of a split needs.
constexpr float kLeastSideWeight = 0.1F;
// Added to that sum, which shrinks the gain of small leaves.
constexpr float kSplitRidge = 1;

uint8_t LastBinOf(const FeatureView& view, uint32_t cell) {
  return cell == 0 ? 0 : std::min((cell << view.shift) - view.offset, 255U);
}

uint8_t FirstBinOf(const FeatureView& view, uint32_t cell) {
  return cell == 0 ? 0 : LastBinOf(view, cell - 1) + 1;
}

}  // namespace

std::vector<BinSplit> HistogramGrower::Grow(const BinnedRows& rows, const GradientSample& sample,
                                            std::span<const FeatureView> views,
                                            size_t most_leaves) {
  std::vector<BinSplit> splits;
  if (views.empty()) return splits;
  LayOut(rows, sample, views);
  histograms_.resize(std::max(histograms_.size(), most_leaves * histogram_size_));
  leaves_.assign(1, {members_, histograms_.data()});
  FillHistogram(sample.derivatives, leaves_[0]);
  FindBestSplit(leaves_[0]);
  while (true) {
    const auto best = std::ranges::max_element(leaves_, {}, &Leaf::gain);
    if (best->gain <= 0) return splits;
    const FeatureView& view = views[best->view];
    const auto parent = static_cast<uint8_t>(best - leaves_.begin());
    splits.push_back({view.feature, parent, FirstBinOf(view, best->first_cell),
                      LastBinOf(view, best->last_cell)});
    if (leaves_.size() + 1 >= most_leaves) return splits;
    leaves_.push_back({Partition(*best), &histograms_[leaves_.size() * histogram_size_]});

    // Only the smaller child is summed. The larger gets what is left of the parent's histogram.
    Leaf* small = &leaves_.back();
    Leaf* large = &leaves_[parent];
    if (small->members.size() > large->members.size()) {
      std::swap(small->histogram, large->histogram);
      std::swap(small, large);
    }
    FillHistogram(sample.derivatives, *small);
    const Quad* const part = small->histogram;
    std::transform(large->histogram, large->histogram + histogram_size_, part, large->histogram,
                   [](Quad whole, Quad taken) { return whole - taken; });
    FindBestSplit(*small);
    FindBestSplit(*large);
  }
}

void HistogramGrower::LayOut(const BinnedRows& rows, const GradientSample& sample,
                             std::span<const FeatureView> views) {
  const size_t count = sample.rows.size();
  groups_.assign((views.size() + 3) / 4, {});
  cells_.assign(groups_.size() * count, {});
  for (size_t v = 0; v < views.size(); ++v) {
    const FeatureView view = views[v];
    Group& group = groups_[v / 4];
    group.cell_count = std::max(group.cell_count, view.CellOf(view.bin_count - 1) + 1);
    ++group.feature_count;
    group.last_starts[v % 4] = view.last_start;
    const uint8_t* const bins = rows.of(view.feature);
    auto* cells = cells_.data() + v / 4 * count;
    for (const uint32_t row : sample.rows) (*cells++)[v % 4] = view.CellOf(bins[row]);
  }
  histogram_size_ = 0;
  for (Group& group : groups_) {
    group.first_quad = histogram_size_;
    histogram_size_ += size_t{4} * group.cell_count;
  }
  members_.resize(count);
  std::iota(members_.begin(), members_.end(), 0);
  moved_.resize(count);
}

void HistogramGrower::FillHistogram(std::span<const Quad> derivatives, const Leaf& leaf) const {
  std::fill_n(leaf.histogram, histogram_size_, Quad{});
  for (size_t g = 0; g < groups_.size(); ++g) {
    Quad* const sums = leaf.histogram + groups_[g].first_quad;
    const auto* const cells = cells_.data() + g * members_.size();
    for (const uint32_t member : leaf.members) {
      const Quad addend = derivatives[member];
      for (size_t lane = 0; lane < 4; ++lane)
        sums[size_t{4} * cells[member][lane] + lane] += addend;
    }
  }
}

void HistogramGrower::FindBestSplit(Leaf& leaf) const {
  leaf.gain = 0;
  if (leaf.members.size() < kLeastRowsToSplit) return;
  Quad total = {};
  for (size_t cell = 0; cell < groups_[0].cell_count; ++cell) total += leaf.histogram[4 * cell];
  if (total[3] < 2 * kLeastSideWeight) return;
  const auto worth = [](const auto& sums) {
    return (sums[0] * sums[0] + sums[1] * sums[1] + sums[2] * sums[2]) / (sums[3] + kSplitRidge);
  };
  const float unsplit = worth(total);

  for (size_t g = 0; g < groups_.size(); ++g) {
    const Group& group = groups_[g];
    const auto last_starts = std::bit_cast<IntQuad>(group.last_starts);
    const Quad* sums = leaf.histogram + group.first_quad;
    // From here on a lane is a feature.
    std::array<Quad, 4> inside = {};
    std::array<Quad, 4> outside = {};
    Quad best = {};
    IntQuad best_cell = {};
    IntQuad cell = {};
    for (uint32_t i = 0; i < group.cell_count; ++i, cell += 1, sums += 4) {
      const std::array<Quad, 4> addends = Transposed(sums);
      const IntQuad continues = cell > last_starts;
      for (size_t k = 0; k < 4; ++k) {
        inside[k] = (continues ? inside[k] : Quad{}) + addends[k];
        outside[k] = total[k] - inside[k];
      }
      const Quad both = worth(inside) + worth(outside);
      const IntQuad better = (Smaller(inside[3], outside[3]) >= kLeastSideWeight) & (both > best);
      best = better ? both : best;
      best_cell = better ? cell : best_cell;
    }
    // Rounding can make even a lane without a feature seem to split a large leaf.
    for (size_t lane = 0; lane < group.feature_count; ++lane) {
      if (best[lane] - unsplit <= leaf.gain) continue;
      leaf.gain = best[lane] - unsplit;
      leaf.view = 4 * g + lane;
      leaf.last_cell = best_cell[lane];
      leaf.first_cell = std::min(leaf.last_cell, group.last_starts[lane]);
    }
  }
}

std::span<uint32_t> HistogramGrower::Partition(Leaf& leaf) {
  const auto* const cells = cells_.data() + leaf.view / 4 * members_.size();
  const size_t lane = leaf.view % 4;
  const uint32_t first_cell = leaf.first_cell;
  const uint32_t span = leaf.last_cell - first_cell;
  size_t kept = 0;
  size_t moved = 0;
  for (const uint32_t member : leaf.members) {
    const bool moves = cells[member][lane] - first_cell <= span;
    leaf.members[kept] = moved_[moved] = member;
    kept += !moves;
    moved += moves;
  }
  const std::span<uint32_t> rest = leaf.members.subspan(kept);
  std::copy_n(moved_.begin(), moved, rest.begin());
  leaf.members = leaf.members.first(kept);
  return rest;
}

}  // namespace forewarn
