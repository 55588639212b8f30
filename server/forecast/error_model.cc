#include "server/forecast/error_model.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "server/forecast/measure.h"

namespace forewarn {
namespace {

// No data can calibrate what lies outside the data, so these three are judgement.
constexpr double kFamiliarMargin = 0.1;
constexpr double kUnfamiliarWidening = 1.5;
constexpr double kWideningPerDoubling = 0.2;

}  // namespace

absl::StatusOr<ErrorModel> ErrorModel::Load(const v1::Calibration& calibration) {
  if (calibration.protocol() != kProtocol) {
    return absl::FailedPreconditionError(absl::StrCat(
        "calibration ", calibration.version(), " was fitted under the protocol '",
        calibration.protocol(), "', not ", kProtocol, "; activate another or calibrate again"));
  }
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
  for (const std::string quantity : {kFinalError, kBestError}) {
    for (const char* suffix : {"", kBelowSuffix, kAboveSuffix}) {
      if (model.horizon_ == 0 || !model.formulas_.contains({quantity + suffix, ""})) {
        return absl::FailedPreconditionError("the calibration is incomplete; activate another");
      }
    }
  }
  return model;
}

double ErrorModel::Evaluate(const std::string& quantity, const std::string& learner,
                            const Inputs& inputs) const {
  const double shared = formulas_.at({quantity, ""})(inputs);
  const auto own = learner.empty() ? formulas_.end() : formulas_.find({quantity, learner});
  return own == formulas_.end() ? shared : shared + own->second(inputs);
}

ErrorBands ErrorModel::Forecast(const v1::Measurement& measurement, int planned_samples) const {
  const double widening = Widening(measurement, planned_samples);
  const auto band = [&](const std::string& quantity, const std::string& learner,
                        const Inputs& inputs) {
    const Inputs with = WithForecast(inputs, Evaluate(quantity, learner, inputs));
    return Band{with.forecast, widening * Evaluate(quantity + kBelowSuffix, learner, with),
                widening * Evaluate(quantity + kAboveSuffix, learner, with)};
  };
  const std::vector<Inputs> inputs = LearnerInputs(measurement, planned_samples);
  ErrorBands bands;
  for (size_t l = 0; l < inputs.size(); ++l) {
    bands.learners.push_back(band(kFinalError, measurement.learners(l).learner(), inputs[l]));
  }
  // The widths read the learner that leads today: one that is only forecast to overtake it would
  // make them jump from one checkpoint to the next.
  const double lowest = std::ranges::min(bands.learners, {}, &Band::center).center;
  bands.best =
      band(kBestError, "", WithForecast(std::ranges::min(inputs, {}, &Inputs::error), lowest));
  return bands;
}

bool ErrorModel::IsUnfamiliar(const v1::Measurement& measurement) const {
  const Inputs inputs = LeadingInputs(measurement);
  return std::ranges::any_of(familiar_, [&](const Range& range) {
    const double margin = kFamiliarMargin * (range.most - range.least);
    return range.input(inputs) < range.least - margin || range.input(inputs) > range.most + margin;
  });
}

double ErrorModel::Widening(const v1::Measurement& measurement, int planned_samples) const {
  // Only samples that are still to come are extrapolated to.
  const double known = std::max(horizon_, measurement.sample_count());
  const double doublings = std::max(0.0, std::log2(planned_samples / known));
  return (1 + kWideningPerDoubling * doublings) *
         (IsUnfamiliar(measurement) ? kUnfamiliarWidening : 1);
}

}  // namespace forewarn
