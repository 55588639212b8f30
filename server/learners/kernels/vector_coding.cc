#include "server/learners/kernels/vector_coding.h"

#include <algorithm>

namespace forewarn {
namespace {

// A nominal feature with no value at all is coded as a constant.
bool IsDense(const Column& column) { return column.numeric() || column.cardinality() <= 2; }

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

void VectorCoding::Encode(const Fold& fold) {
  rows_.assign(fold.train().begin(), fold.train().end());
  rows_.insert(rows_.end(), fold.test().begin(), fold.test().end());
  dense_size_ = std::ranges::count_if(fold.features(), IsDense);
  set_count_ = fold.feature_count() - dense_size_;
  indicator_count_ = 0;
  const size_t stride = padded_size();
  dense_.assign(rows_.size() * stride, 0);
  set_.resize(rows_.size() * set_count_);

  float* dense = dense_.data();
  uint32_t* set = set_.data();
  for (uint32_t feature = 0; feature < fold.feature_count(); ++feature) {
    const Column& column = fold.features()[feature];
    const std::span<const uint32_t> codes = column.codes();
    if (column.numeric()) {
      const UnitScale scale = fold.Scale(feature);
      const double mean =
          column.has_missing() ? ScaledMean(column, scale, fold.SortedTrain(feature)) : 0;
      for (size_t i = 0; i < rows_.size(); ++i) {
        const uint32_t code = codes[rows_[i]];
        dense[i * stride] =
            static_cast<float>(code == kMissing ? mean : scale(column.numbers()[code]));
      }
      ++dense;
      continue;
    }
    const std::vector<uint32_t> counts = CountValues(column, fold.train());
    const uint32_t mode = std::ranges::max_element(counts) - counts.begin();
    const auto value = [&](size_t i) {
      return codes[rows_[i]] == kMissing ? mode : codes[rows_[i]];
    };
    if (IsDense(column)) {
      const bool varies = counts[0] > 0 && counts[1] > 0;
      for (size_t i = 0; varies && i < rows_.size(); ++i) dense[i * stride] = value(i);
      ++dense;
    } else {
      for (size_t i = 0; i < rows_.size(); ++i) set[i * set_count_] = indicator_count_ + value(i);
      ++set;
      indicator_count_ += column.cardinality();
    }
  }
}

}  // namespace forewarn
