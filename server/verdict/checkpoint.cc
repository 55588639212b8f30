#include "server/verdict/checkpoint.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_join.h"
#include "common/number_format.h"
#include "server/forecast/forecaster.h"
#include "server/forecast/nearest_curves.h"
#include "server/measure/learner_choice.h"
#include "server/verdict/advice.h"
#include "server/verdict/diagnosis.h"
#include "server/verdict/verdict.h"

namespace forewarn {
namespace {

constexpr int kOutlookSteps = 8;

std::vector<const v1::Measurement*> Pointers(std::span<const v1::Measurement> history) {
  std::vector<const v1::Measurement*> pointers;
  for (const v1::Measurement& measurement : history) pointers.push_back(&measurement);
  return pointers;
}

absl::StatusOr<v1::Checkpoint> ForecastErrors(std::span<const v1::Measurement> history,
                                              const v1::Settings& settings,
                                              const absl::StatusOr<Forecaster>& forecaster) {
  if (!forecaster.ok()) return forecaster.status();
  if (history.empty()) return absl::FailedPreconditionError("there is no checkpoint yet");
  return forecaster->Forecast(Pointers(history), PlannedSamples(history.back(), settings));
}

void AddOutlook(const Forecaster& forecaster, const v1::Measurement& measurement, int planned,
                v1::Checkpoint& checkpoint) {
  const double at_hand = measurement.sample_count();
  for (int step = 0, last = 0; step <= kOutlookSteps; ++step) {
    const int size =
        std::llround(at_hand * std::pow(planned / at_hand, 1.0 * step / kOutlookSteps));
    if (std::exchange(last, size) == size) continue;
    v1::OutlookPoint& point = *checkpoint.add_outlook();
    point.set_sample_count(size);
    *point.mutable_best_error() = forecaster.BestError(measurement, size);
  }
}

v1::SamplesNeeded CountSamplesNeeded(const Forecaster& forecaster,
                                     const v1::Measurement& measurement, int planned,
                                     double target) {
  const int at_hand = measurement.sample_count();
  v1::SamplesNeeded needed;
  needed.set_horizon(std::max(forecaster.horizon(), at_hand));
  for (int size = at_hand;;) {
    const v1::Bounded error = forecaster.BestError(measurement, size);
    if (!needed.has_at_least() && error.lower() <= target) needed.set_at_least(size - at_hand);
    if (!needed.has_likely() && error.predicted() <= target) needed.set_likely(size - at_hand);
    if (error.upper() <= target) needed.set_at_most(size - at_hand);
    if (needed.has_at_most() || size == needed.horizon()) return needed;
    // Steps of about a tenth, in whole hundreds. One lands on the plan, so that the answer agrees
    // with the verdict.
    const int limit = size < planned ? std::min(planned, needed.horizon()) : needed.horizon();
    size = std::min(limit, size + std::max(100, size / 1000 * 100));
  }
}

void AddNotes(const Forecaster& forecaster, v1::Checkpoint& checkpoint) {
  if (checkpoint.beyond_horizon()) {
    checkpoint.add_notes(
        fmt::format("The plan is beyond the calibrated {} samples, so the bounds are wider.",
                    forecaster.horizon()));
  }
  if (checkpoint.unfamiliar()) {
    checkpoint.add_notes(
        "This station is unlike any calibrated data set, so the bounds are wider.");
  }
}

std::string DescribeComparison(const v1::Comparison& comparison) {
  const bool first_wins = comparison.better_learner() == comparison.learners(0).learner();
  const v1::LearnerForecast& better = comparison.learners(first_wins ? 0 : 1);
  const v1::LearnerForecast& worse = comparison.learners(first_wins ? 1 : 0);
  const bool close = worse.final_error().predicted() - better.final_error().predicted() < kNearMiss;
  std::string message = fmt::format("{} should end up {} {}: final error {} against {}.",
                                    better.learner(), close ? "within a point of" : "better than",
                                    worse.learner(), Percent(better.final_error().predicted()),
                                    Percent(worse.final_error().predicted()));
  if (comparison.nearest_data_sets().empty()) return message;
  return fmt::format("{} The nearest curves ({}) favour {}.", message,
                     absl::StrJoin(comparison.nearest_data_sets(), ", "),
                     comparison.adapted_curves_choice());
}

}  // namespace

absl::StatusOr<v1::Checkpoint> Forecast(std::span<const v1::Measurement> history,
                                        const v1::Settings& settings,
                                        const v1::Calibration& calibration) {
  const auto forecaster = Forecaster::Create(calibration);
  auto checkpoint = ForecastErrors(history, settings, forecaster);
  if (!checkpoint.ok()) return checkpoint;
  const v1::Measurement& measurement = history.back();
  const int planned = PlannedSamples(measurement, settings);
  AddOutlook(*forecaster, measurement, planned, *checkpoint);
  AddNotes(*forecaster, *checkpoint);
  if (settings.has_target_error() && MissingParts(measurement) == 0) {
    *checkpoint->mutable_samples_needed() =
        CountSamplesNeeded(*forecaster, measurement, planned, settings.target_error());
  }
  *checkpoint->mutable_diagnosis() = Diagnose(measurement, settings, *checkpoint, planned);
  checkpoint->set_verdict(Judge(measurement, settings, *checkpoint));
  checkpoint->set_message(Headline(measurement, settings, *checkpoint) + " " +
                          Advise(measurement, settings, *checkpoint, planned));
  return checkpoint;
}

absl::StatusOr<v1::Comparison> CompareLearners(std::span<const v1::Measurement> history,
                                               const v1::Settings& settings,
                                               const v1::Calibration& calibration,
                                               const std::string& first,
                                               const std::string& second) {
  const auto forecaster = Forecaster::Create(calibration);
  const auto checkpoint = ForecastErrors(history, settings, forecaster);
  if (!checkpoint.ok()) return checkpoint.status();
  if (first == second) return absl::InvalidArgumentError("name two different learners");
  v1::Comparison comparison;
  std::vector<v1::ReferenceCurve> known;
  for (const std::string& name : {first, second}) {
    const auto& learners = checkpoint->learners();
    const auto learner = std::ranges::find(learners, name, &v1::LearnerForecast::learner);
    if (learner == learners.end()) {
      return absl::InvalidArgumentError(
          IsOptIn(name)
              ? fmt::format("the station does not measure {}; turn on that setting first", name)
              : fmt::format("there is no learner '{}'; choose from {}", name,
                            absl::StrJoin(checkpoint->ranking(), ", ")));
    }
    *comparison.add_learners() = *learner;
    known.push_back(KnownCurve(Pointers(history), name));
  }
  comparison.set_better_learner(*std::ranges::find_if(
      checkpoint->ranking(),
      [&](const std::string& name) { return name == first || name == second; }));
  if (const auto match =
          MatchCurves(known, forecaster->references(), PlannedSamples(history.back(), settings))) {
    const auto choice = [&](const std::vector<double>& errors) {
      return errors[0] == errors[1] ? comparison.better_learner()
                                    : (errors[0] < errors[1] ? first : second);
    };
    comparison.mutable_nearest_data_sets()->Assign(match->data_sets.begin(),
                                                   match->data_sets.end());
    comparison.set_nearest_curves_choice(choice(match->nearest_errors));
    comparison.set_adapted_curves_choice(choice(match->adapted_errors));
  }
  comparison.set_message(DescribeComparison(comparison));
  return comparison;
}

}  // namespace forewarn
