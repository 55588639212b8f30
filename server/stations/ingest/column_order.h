#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/ingest.pb.h"
#include "proto/rules.h"
#include "server/stations/ingest/late_features.h"

namespace forewarn {

// Such as CheckSample or CheckValues.
using RowCheck = absl::Status (*)(const Columns& columns, const v1::Sample& sample);

// How a batch's columns stand to its station's.
class ColumnOrder {
 public:
  // Fails if the batch has a column too many or too few.
  static absl::StatusOr<ColumnOrder> Of(std::span<const v1::Feature> features,
                                        const v1::Batch& batch);

  // Checks one of the batch's samples, and then puts its values in the station's order.
  absl::Status Arrange(RowCheck check, v1::Sample& sample) const;

  const LateFeatures& late() const { return late_; }

 private:
  explicit ColumnOrder(std::span<const v1::Feature> features) : late_(features) {}

  LateFeatures late_;
  bool by_position_ = false;
  Columns given_;
  std::vector<int> numbers_;
  std::vector<int> categories_;
};

}  // namespace forewarn
