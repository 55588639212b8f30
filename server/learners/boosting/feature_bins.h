#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/common_categories.h"
#include "server/learners/fold.h"

namespace forewarn {

// Maps one feature's values to bins, which fit in a byte.
struct FeatureBins {
  uint32_t count() const { return numeric ? thresholds.size() + 2 : categories.size() + 1; }

  bool numeric = true;
  // Ascending. A number's bin is 1 plus the count of thresholds below it. Missing is bin 0.
  std::vector<double> thresholds;
  // A nominal value's bin is its number here.
  CommonCategories categories;
};

// The bins of some rows, feature after feature.
class BinnedRows {
 public:
  BinnedRows(size_t row_count, size_t feature_count)
      : row_count_(row_count), bins_(row_count * feature_count) {}
  BinnedRows(std::span<const FeatureBins> bins, std::span<const Column> features,
             std::span<const Row> rows);

  size_t row_count() const { return row_count_; }
  const uint8_t* of(size_t feature) const { return bins_.data() + feature * row_count_; }
  uint8_t* of(size_t feature) { return bins_.data() + feature * row_count_; }

 private:
  size_t row_count_;
  std::vector<uint8_t> bins_;
};

// Chooses bins that hold about equally many training rows, and writes each training row's bin.
FeatureBins ChooseBins(const Fold& fold, uint32_t feature, uint8_t* row_bins);

}  // namespace forewarn
