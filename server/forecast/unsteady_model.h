// What the forward tests do to the forecasts of an unsteady line.

#pragma once

#include "absl/status/statusor.h"
#include "forewarn/v1/calibration.pb.h"
#include "server/forecast/error_model.h"

namespace forewarn {

// The regressions' quantities: how far a forecast moves, and the distances from there to its
// bounds.
inline constexpr char kUnsteadyShift[] = "unsteady_shift";
inline constexpr char kUnsteadyBelow[] = "unsteady_below";
inline constexpr char kUnsteadyAbove[] = "unsteady_above";

class UnsteadyModel {
 public:
  static absl::StatusOr<UnsteadyModel> Load(const v1::Calibration& calibration);

  // Moves and widens ErrorModel's bands, and never narrows one.
  void Apply(const v1::Measurement& measurement, ErrorBands& bands) const;

 private:
  Formula shift_;
  Formula below_;
  Formula above_;
};

}  // namespace forewarn
