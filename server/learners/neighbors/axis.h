#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "server/learners/fold.h"

namespace forewarn {

// One feature as a dimension of the space in which neighbours are sought.
class Axis {
 public:
  Axis(const Fold& fold, uint32_t feature)
      : feature_(feature), column_(&fold.features()[feature]), scale_(fold.Scale(feature)) {}

  // The same dimension for the rows of other columns.
  Axis For(std::span<const Column> features) const {
    Axis axis = *this;
    axis.column_ = &features[feature_];
    return axis;
  }

  const Column& column() const { return *column_; }

  // For a numeric feature. A missing value gives NaN.
  double Scaled(Row row) const {
    const uint32_t code = column_->codes()[row];
    return code == kMissing ? std::numeric_limits<double>::quiet_NaN()
                            : scale_(column_->numbers()[code]);
  }

  // A missing nominal value must equal nothing, so training and test rows code it differently.
  float TrainCoordinate(Row row) const { return Coordinate(row, -1); }
  float TestCoordinate(Row row) const { return Coordinate(row, -2); }

  // Between a row here and one of `other`, the same dimension. A missing value is as far from any
  // as the range from 0 to 1 allows.
  double Difference(Row first, const Axis& other, Row second) const {
    if (!column_->numeric()) {
      return column_->codes()[first] != other.column_->codes()[second] ||
             column_->codes()[first] == kMissing;
    }
    const double difference = Scaled(first) - other.Scaled(second);
    if (!std::isnan(difference)) return difference;
    const double known = std::fmax(Scaled(first), other.Scaled(second));
    return std::isnan(known) ? 1 : std::max(known, 1 - known);
  }

 private:
  float Coordinate(Row row, float missing_nominal) const {
    if (column_->numeric()) return static_cast<float>(Scaled(row));
    const uint32_t code = column_->codes()[row];
    return code == kMissing ? missing_nominal : static_cast<float>(code);
  }

  uint32_t feature_;
  const Column* column_;
  UnitScale scale_;
};

}  // namespace forewarn
