#include "server/forecast/error_model.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "server/measure/measure.h"

namespace forewarn {
namespace {

// These are set by judgement, since they cover stations and plans outside the calibration's data.
constexpr double kFamiliarMargin = 0.1;
constexpr double kUnfamiliarWidening = 1.5;
constexpr double kWideningPerDoubling = 0.2;

}  // namespace

absl::Status CheckApplicable(const v1::Calibration& calibration) {
  if (calibration.protocol() == kProtocol && calibration.formula() == kFormula) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(absl::StrCat(
      "calibration ", calibration.version(), " needs a refit: it was fitted under the protocol '",
      calibration.protocol(), "' and the formula '", calibration.formula(), "', not '", kProtocol,
      "' and '", kFormula, "'; calibrate again, or activate another"));
}

absl::StatusOr<ErrorModel> ErrorModel::Load(const v1::Calibration& calibration) {
  FOREWARN_RETURN_IF_ERROR(CheckApplicable(calibration));
  ErrorModel model;
  std::map<std::string, Range> ranges;
  for (const v1::Regression& regression : calibration.regressions()) {
    model.horizon_ = std::max(model.horizon_, regression.horizon());
    if (regression.sample_count() > 0) continue;
    auto formula = Formula::Parse(regression);
    if (!formula.ok()) return formula.status();
    model.formulas_[{regression.quantity(), regression.learner()}] = *std::move(formula);
    const bool least = regression.quantity() == kFamiliarLeast;
    if (!least && regression.quantity() != kFamiliarMost) continue;
    for (const v1::Term& term : regression.terms()) {
      Range& range = ranges[term.name()];
      range.input = *Product::Parse(term.name());
      (least ? range.least : range.most) = term.coefficient();
    }
  }
  for (const auto& [name, range] : ranges) model.familiar_.push_back(range);
  bool complete = model.horizon_ > 0 && model.formulas_.contains({kFinalError, ""});
  for (const std::string quantity : {kFinalError, kBestError}) {
    for (const char* suffix : {kBelowSuffix, kAboveSuffix}) {
      complete = complete && model.formulas_.contains({quantity + suffix, ""});
    }
  }
  if (complete) return model;
  return absl::FailedPreconditionError("the calibration is incomplete; activate another");
}

double ErrorModel::FinalError(const std::string& learner, const Inputs& inputs) const {
  const double shared = formulas_.at({kFinalError, ""})(inputs);
  const auto own = formulas_.find({kFinalError, learner});
  return own == formulas_.end() ? shared : shared + own->second(inputs);
}

Band ErrorModel::BandAround(const std::string& quantity, const Inputs& inputs,
                            double widening) const {
  return {inputs.forecast(), widening * formulas_.at({quantity + kBelowSuffix, ""})(inputs),
          widening * formulas_.at({quantity + kAboveSuffix, ""})(inputs)};
}

ErrorBands ErrorModel::Forecast(const v1::Measurement& measurement, int planned_samples) const {
  ErrorBands bands;
  bands.widening = Widening(measurement, planned_samples);
  bands.inputs = Inputs::Of(measurement, planned_samples);
  // Any learner may end up best, so each of the best error's figures is the lowest among them.
  double lower = std::numeric_limits<double>::infinity();
  double center = lower;
  double upper = lower;
  for (size_t l = 0; l < bands.inputs.size(); ++l) {
    Inputs& inputs = bands.inputs[l];
    inputs.set_forecast(FinalError(measurement.learners(l).learner(), inputs));
    bands.learners.push_back(BandAround(kFinalError, inputs, bands.widening));
    const Band as_best = BandAround(kBestError, inputs, bands.widening);
    lower = std::min(lower, as_best.center - as_best.below);
    center = std::min(center, as_best.center);
    upper = std::min(upper, as_best.center + as_best.above);
  }
  bands.best = {center, center - lower, upper - center};
  return bands;
}

bool ErrorModel::IsUnfamiliar(const v1::Measurement& measurement) const {
  const Inputs inputs = Inputs::OfLeader(measurement);
  return std::ranges::any_of(familiar_, [&](const Range& range) {
    const double margin = kFamiliarMargin * (range.most - range.least);
    return range.input(inputs) < range.least - margin || range.input(inputs) > range.most + margin;
  });
}

double ErrorModel::Widening(const v1::Measurement& measurement, int planned_samples) const {
  // Only samples that are still to come are extrapolated to.
  const double known = std::max(horizon_, MeasuredSize(measurement));
  const double doublings = std::max(0.0, std::log2(planned_samples / known));
  return (1 + kWideningPerDoubling * doublings) *
         (IsUnfamiliar(measurement) ? kUnfamiliarWidening : 1);
}

}  // namespace forewarn
