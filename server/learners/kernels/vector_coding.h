#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "server/learners/fold.h"

namespace forewarn {

// How the support vector machines turn rows into vectors. The dense part holds the numeric
// features, scaled to [0, 1] on the training rows, and the two-valued ones as 0 or 1. The other
// nominal features are one-hot: they have an indicator per value, and one for values that the table
// lacked. Missing values become the training mean or mode.
struct VectorAxes {
  struct Feature {
    bool dense = true;
    // Of a numeric feature. The mean is scaled.
    UnitScale scale;
    double mean = 0;
    // Of a nominal feature.
    uint32_t cardinality = 0;
    uint32_t mode = 0;
    bool varies = false;
  };

  explicit VectorAxes(const Fold& fold);

  std::vector<Feature> features;
};

// Rows as vectors, numbered in their order. Of a one-hot feature's indicators, only the index of
// the one that is set is stored.
class VectorCoding {
 public:
  // The dense part is padded with zeros to a multiple of this.
  static constexpr size_t kPadding = 16;

  void Encode(const VectorAxes& axes, TestRows rows);

  size_t dense_size() const { return dense_size_; }
  size_t padded_size() const { return (dense_size_ + kPadding - 1) / kPadding * kPadding; }
  size_t indicator_count() const { return indicator_count_; }
  // How many indicators are set in every vector.
  size_t set_count() const { return set_count_; }

  const float* dense(size_t vector) const { return dense_.data() + vector * padded_size(); }

  // The indicators that are set, ascending.
  std::span<const uint32_t> set(size_t vector) const {
    return {set_.data() + vector * set_count_, set_count_};
  }

 private:
  size_t dense_size_ = 0;
  size_t indicator_count_ = 0;
  size_t set_count_ = 0;
  std::vector<float> dense_;
  std::vector<uint32_t> set_;
};

}  // namespace forewarn
