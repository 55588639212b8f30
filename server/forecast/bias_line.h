#pragma once

#include "absl/status/statusor.h"
#include "forewarn/v1/calibration.pb.h"
#include "forewarn/v1/checkpoint.pb.h"

// Smith and Tahir's (2007) line from bias to final error, pooled over the learners.
namespace forewarn {

// The stored regressions: the line, and the distances from it to its bounds.
inline constexpr char kBiasLine[] = "bias_line";
inline constexpr char kBiasLineBelow[] = "bias_line_below";
inline constexpr char kBiasLineAbove[] = "bias_line_above";

class StoredBiasLine {
 public:
  // The calibration's line for the nearest sample count and, among those, the nearest horizon.
  static absl::StatusOr<StoredBiasLine> Find(const v1::Calibration& calibration, int sample_count,
                                             int planned_samples);

  const v1::BiasLine& line() const { return line_; }

  double Predict(double bias) const;

  // `widening` multiplies the calibrated widths.
  v1::Bounded Forecast(double bias, int part_count, double widening) const;

 private:
  v1::BiasLine line_;
  double below_ = 0;
  double above_ = 0;
};

}  // namespace forewarn
