#include "server/learners/kernels/vector_coding.h"

#include <algorithm>

namespace forewarn {
namespace {

double ScaledMean(const Column& column, const UnitScale& scale, std::span<const Row> known) {
  double sum = 0;
  for (const Row row : known) sum += scale(column.numbers()[column.codes()[row]]);
  return known.empty() ? 0 : sum / static_cast<double>(known.size());
}

std::vector<uint32_t> CountValues(const Column& column, std::span<const Row> rows) {
  std::vector<uint32_t> counts(std::max(column.cardinality(), 2U));
  for (const Row row : rows) {
    if (column.codes()[row] != kMissing) ++counts[column.codes()[row]];
  }
  return counts;
}

}  // namespace

VectorAxes::VectorAxes(const Fold& fold) : features(fold.feature_count()) {
  for (const uint32_t index : fold.all_features()) {
    const Column& column = fold.features()[index];
    Feature& feature = features[index];
    if (column.numeric()) {
      feature.scale = fold.Scale(index);
      feature.mean = ScaledMean(column, feature.scale, fold.SortedTrain(index));
      continue;
    }
    const std::vector<uint32_t> counts = CountValues(column, fold.train());
    feature.cardinality = column.cardinality();
    // A feature with no value at all is coded as a constant.
    feature.dense = feature.cardinality <= 2;
    feature.mode = std::ranges::max_element(counts) - counts.begin();
    feature.varies = counts[0] > 0 && counts[1] > 0;
  }
}

void VectorCoding::Encode(const VectorAxes& axes, TestRows rows) {
  const size_t count = rows.rows.size();
  dense_size_ = std::ranges::count(axes.features, true, &VectorAxes::Feature::dense);
  set_count_ = axes.features.size() - dense_size_;
  indicator_count_ = 0;
  const size_t stride = padded_size();
  dense_.assign(count * stride, 0);
  set_.resize(count * set_count_);
  size_t next_dense = 0;
  size_t next_set = 0;
  for (size_t index = 0; index < axes.features.size(); ++index) {
    const VectorAxes::Feature feature = axes.features[index];
    const Column& column = rows.features[index];
    const auto code = [&](size_t i) { return column.codes()[rows.rows[i]]; };
    if (column.numeric()) {
      for (size_t i = 0; i < count; ++i) {
        dense_[i * stride + next_dense] = static_cast<float>(
            code(i) == kMissing ? feature.mean : feature.scale(column.numbers()[code(i)]));
      }
    } else if (feature.dense) {
      for (size_t i = 0; feature.varies && i < count; ++i) {
        dense_[i * stride + next_dense] = code(i) < 2 ? code(i) : feature.mode;
      }
    } else {
      for (size_t i = 0; i < count; ++i) {
        set_[i * set_count_ + next_set] =
            indicator_count_ + (code(i) == kMissing ? feature.mode : code(i));
      }
      indicator_count_ += feature.cardinality + 1;
    }
    ++(feature.dense ? next_dense : next_set);
  }
}

}  // namespace forewarn
