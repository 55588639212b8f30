#include "server/learners/neighbors/neighbor_scan.h"

#include <algorithm>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "server/learners/neighbors/neighbor_scan.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace forewarn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Tag>;

// The sums for this many queries and vectors of points fill the processor's registers.
constexpr size_t kLanes = hn::MaxLanes(Tag());
constexpr size_t kQueries = 6;
constexpr size_t kVectors = kLanes == 16 ? 4 : 2;

// Measures kQueries queries against kVectors vectors of a panel's points, from `first` on.
HWY_INLINE void MeasureBlock(std::span<const NeighborScan::PanelTerm> panel, size_t product_count,
                             size_t first, const float* starts, const float* queries,
                             float* distances, size_t point_count) {
  const Tag tag;
  Vector sums[kQueries][kVectors];
  for (auto& row : sums) {
    for (size_t v = 0; v < kVectors; ++v) row[v] = hn::LoadU(tag, starts + first + v * kLanes);
  }
  size_t term = 0;
  for (; term < product_count; ++term, queries += NeighborScan::kBatchSize) {
    for (size_t q = 0; q < kQueries; ++q) {
      for (size_t v = 0; v < kVectors; ++v) {
        const Vector points = hn::Load(tag, &panel[term][first + v * kLanes]);
        sums[q][v] = hn::MulAdd(hn::Set(tag, queries[q]), points, sums[q][v]);
      }
    }
  }
  for (; term < panel.size(); ++term, queries += NeighborScan::kBatchSize) {
    for (size_t q = 0; q < kQueries; ++q) {
      for (size_t v = 0; v < kVectors; ++v) {
        const Vector points = hn::Load(tag, &panel[term][first + v * kLanes]);
        sums[q][v] = hn::IfThenElse(hn::Ne(hn::Set(tag, queries[q]), points),
                                    hn::Add(sums[q][v], hn::Set(tag, 1)), sums[q][v]);
      }
    }
  }
  for (size_t q = 0; q < kQueries; ++q) {
    for (size_t v = 0; v < kVectors; ++v) {
      hn::StoreU(sums[q][v], tag, distances + q * point_count + first + v * kLanes);
    }
  }
}

// `starts` and `distances` point at the panel's first point.
void MeasurePanel(std::span<const NeighborScan::PanelTerm> panel, size_t product_count,
                  const float* starts, const float* queries, float* distances, size_t point_count) {
  for (size_t query = 0; query < NeighborScan::kBatchSize; query += kQueries) {
    for (size_t first = 0; first < NeighborScan::kPanelSize; first += kVectors * kLanes) {
      MeasureBlock(panel, product_count, first, starts, queries + query,
                   distances + query * point_count, point_count);
    }
  }
}

// Lists the points whose least distance is within `slack` of every point's greatest.
size_t ListNearest(const float* distances, std::span<const float> spreads, float slack,
                   uint32_t* nearest) {
  const Tag tag;
  const hn::RebindToUnsigned<Tag> index_tag;
  Vector least = hn::Set(tag, std::numeric_limits<float>::infinity());
  for (size_t i = 0; i < spreads.size(); i += kLanes) {
    least = hn::Min(least, hn::Add(hn::LoadU(tag, distances + i), hn::LoadU(tag, &spreads[i])));
  }
  const Vector limit = hn::Add(hn::MinOfLanes(tag, least), hn::Set(tag, slack));
  size_t count = 0;
  for (size_t i = 0; i < spreads.size(); i += kLanes) {
    const auto within = hn::Le(hn::LoadU(tag, distances + i), limit);
    if (hn::AllFalse(tag, within)) continue;
    count += hn::CompressStore(hn::Iota(index_tag, i), hn::RebindMask(index_tag, within), index_tag,
                               nearest + count);
  }
  return count;
}

}  // namespace forewarn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace forewarn {
namespace {

// A numeric value in the form that the terms need. If p is missing, the squared difference is
// (|q - 1/2| + 1/2)². That is (q - p)² for p = 1/2, plus |q - 1/2| + 1/4, and the two extra terms
// add this for either side. Where both are missing they add another 1/2.
struct ScanValue {
  ScanValue(const Axis& axis, double centre, Row row) {
    const double scaled = axis.Scaled(row);
    const double value = std::isnan(scaled) ? 0.5 : scaled;
    centred = static_cast<float>(value - centre);
    from_middle = static_cast<float>(std::abs(value - 0.5));
    missing = std::isnan(scaled) ? 1 : 0;
  }

  float centred;
  float from_middle;
  float missing;
};

double Centre(const Axis& axis) {
  const std::span<const Row> sorted = axis.column().sorted_rows();
  return sorted.empty() ? 0 : std::clamp(axis.Scaled(sorted[sorted.size() / 2]), 0.0, 1.0);
}

}  // namespace

HWY_EXPORT(MeasurePanel);
HWY_EXPORT(ListNearest);

void NeighborScan::Build(std::span<const Axis> axes, std::span<const Row> points) {
  axes_ = axes;
  centres_.clear();
  product_count_ = term_count_ = 0;
  for (const Axis& axis : axes) {
    centres_.push_back(Centre(axis));
    const size_t terms = axis.column().numeric() && axis.column().has_missing() ? 3 : 1;
    term_count_ += terms;
    if (axis.column().numeric()) product_count_ += terms;
  }
  relative_error_ = static_cast<float>(term_count_ + 8) * std::numeric_limits<float>::epsilon();
  const size_t panel_count = (points.size() + kPanelSize - 1) / kPanelSize;
  panels_.resize(panel_count * term_count_);
  starts_.assign(panel_count * kPanelSize, std::numeric_limits<float>::infinity());
  spreads_.assign(starts_.size(), 0);
  for (size_t panel = 0; panel < panel_count; ++panel) {
    const std::span<const Row> rest = points.subspan(panel * kPanelSize);
    FillPanel(rest.first(std::min(rest.size(), kPanelSize)), panel);
  }
  // Even without a term, a scan points into it.
  queries_.resize((term_count_ + 1) * kBatchSize);
  distances_.resize(starts_.size() * kBatchSize);
  nearest_.resize(starts_.size());
}

void NeighborScan::FillPanel(std::span<const Row> points, size_t panel) {
  PanelTerm* const terms = panels_.data() + panel * term_count_;
  std::fill_n(terms, term_count_, PanelTerm());
  PanelTerm* product = terms;
  PanelTerm* compared = terms + product_count_;
  PanelTerm squares = {};
  for (size_t a = 0; a < axes_.size(); ++a) {
    const Axis axis = axes_[a];
    if (!axis.column().numeric()) {
      for (size_t i = 0; i < points.size(); ++i) (*compared)[i] = axis.TrainCoordinate(points[i]);
      ++compared;
      continue;
    }
    const bool incomplete = axis.column().has_missing();
    for (size_t i = 0; i < points.size(); ++i) {
      const ScanValue value(axis, centres_[a], points[i]);
      product[0][i] = value.centred;
      squares[i] += value.centred * value.centred;
      if (!incomplete) continue;
      product[1][i] = value.missing;
      product[2][i] = value.from_middle + value.missing / 2;
    }
    product += incomplete ? 3 : 1;
  }
  PanelTerm margins = {};
  for (const PanelTerm& term : std::span(terms, product_count_)) {
    for (size_t i = 0; i < kPanelSize; ++i) margins[i] += term[i] * term[i];
  }
  for (size_t i = 0; i < points.size(); ++i) {
    const float margin = 2 * relative_error_ * margins[i];
    starts_[panel * kPanelSize + i] = squares[i] - margin;
    spreads_[panel * kPanelSize + i] = 2 * margin;
  }
}

void NeighborScan::Measure(std::span<const Axis> axes, std::span<const Row> queries) {
  float* product = queries_.data();
  float* compared = product + product_count_ * kBatchSize;
  for (size_t a = 0; a < axes_.size(); ++a) {
    const Axis axis = axes[a];
    if (!axis.column().numeric()) {
      for (size_t i = 0; i < queries.size(); ++i) compared[i] = axis.TestCoordinate(queries[i]);
      compared += kBatchSize;
      continue;
    }
    const bool incomplete = axes_[a].column().has_missing();
    for (size_t i = 0; i < queries.size(); ++i) {
      const ScanValue value(axis, centres_[a], queries[i]);
      product[i] = -2 * value.centred;
      if (!incomplete) continue;
      product[kBatchSize + i] = value.from_middle + 0.25F;
      product[2 * kBatchSize + i] = value.missing;
    }
    product += (incomplete ? 3 : 1) * kBatchSize;
  }
  // A compared term adds at most 1.
  query_squares_.fill(static_cast<float>(term_count_ - product_count_));
  for (const float* term = queries_.data(); term != product; term += kBatchSize) {
    for (size_t i = 0; i < kBatchSize; ++i) query_squares_[i] += term[i] * term[i];
  }
  for (size_t first = 0; first < starts_.size(); first += kPanelSize) {
    HWY_DYNAMIC_DISPATCH(MeasurePanel)
    ({panels_.data() + first / kPanelSize * term_count_, term_count_}, product_count_,
     &starts_[first], queries_.data(), &distances_[first], starts_.size());
  }
}

std::span<const uint32_t> NeighborScan::Nearest(size_t query) {
  // The last part allows for products that underflow.
  const float slack =
      2 * relative_error_ * query_squares_[query] + std::numeric_limits<float>::min();
  const size_t count = HWY_DYNAMIC_DISPATCH(ListNearest)(&distances_[query * starts_.size()],
                                                         spreads_, slack, nearest_.data());
  return std::span(nearest_).first(count);
}

}  // namespace forewarn
#endif
