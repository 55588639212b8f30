#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/calibration.pb.h"
#include "server/forecast/bounds.h"
#include "server/forecast/formula.h"

namespace forewarn {

// The names of regressions. A bound's width is stored under a name plus a suffix. The best error
// has only widths.
inline constexpr char kFinalError[] = "final_error";
inline constexpr char kBestError[] = "best_error";
inline constexpr char kBelowSuffix[] = "_below";
inline constexpr char kAboveSuffix[] = "_above";
// These two hold no sum: their coefficients are the extremes of inputs on the fitted data sets.
inline constexpr char kFamiliarLeast[] = "familiar_least";
inline constexpr char kFamiliarMost[] = "familiar_most";

// Fails if the calibration was fitted under another protocol or formula, and so needs a refit.
absl::Status CheckApplicable(const v1::Calibration& calibration);

struct ErrorBands {
  // In the measurement's order.
  std::vector<Band> learners;
  std::vector<Inputs> inputs;
  Band best;
  // The factor on the calibrated widths: above 1 beyond the horizon and for an unfamiliar station.
  double widening = 1;

  // The place of the learner with the lowest forecast.
  int BestLearner() const {
    return std::ranges::min_element(learners, {}, &Band::center) - learners.begin();
  }
};

// A calibration's regressions for final errors and their bounds, where order does not matter.
class ErrorModel {
 public:
  static absl::StatusOr<ErrorModel> Load(const v1::Calibration& calibration);

  ErrorBands Forecast(const v1::Measurement& measurement, int planned_samples) const;

  // The largest calibrated plan.
  int horizon() const { return horizon_; }

  // Whether the measurement lies well outside those of all fitted data sets.
  bool IsUnfamiliar(const v1::Measurement& measurement) const;

 private:
  struct Range {
    Product input;
    double least = 0;
    double most = 0;
  };

  double Widening(const v1::Measurement& measurement, int planned_samples) const;

  // The sum of the regression for all learners and the learner's own, if it has one.
  double FinalError(const std::string& learner, const Inputs& inputs) const;

  Band BandAround(const std::string& quantity, const Inputs& inputs, double widening) const;

  // By quantity and learner.
  std::map<std::pair<std::string, std::string>, Formula> formulas_;
  std::vector<Range> familiar_;
  int horizon_ = 0;
};

}  // namespace forewarn
