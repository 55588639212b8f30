#include "server/verdict/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "absl/strings/str_join.h"
#include "common/status_macros.h"
#include "proto/wording.h"
#include "server/forecast/forecaster.h"
#include "server/forecast/nearest_curves.h"
#include "server/measure/learner_choice.h"
#include "server/verdict/checkpoint.h"
#include "server/verdict/verdict.h"

namespace forewarn {

absl::StatusOr<v1::Comparison> CompareLearners(const v1::Measurement& measurement,
                                               const v1::Settings& settings,
                                               const v1::Calibration& calibration,
                                               const std::string& first,
                                               const std::string& second) {
  FOREWARN_ASSIGN_OR_RETURN(const Forecaster forecaster, Forecaster::Create(calibration));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Checkpoint checkpoint,
                            MakeCheckpoint(measurement, settings, calibration));
  if (first == second) return absl::InvalidArgumentError("name two different learners");
  v1::Comparison comparison;
  std::vector<v1::ReferenceCurve> known;
  for (const std::string& name : {first, second}) {
    const auto& learners = checkpoint.learners();
    const auto learner = std::ranges::find(learners, name, &v1::LearnerForecast::learner);
    if (learner == learners.end()) {
      return absl::InvalidArgumentError(
          IsOptIn(name)
              ? fmt::format("the station does not measure {}; turn on that setting first", name)
              : fmt::format("there is no learner '{}'; choose from {}", name,
                            absl::StrJoin(checkpoint.ranking(), ", ")));
    }
    *comparison.add_learners() = *learner;
    known.push_back(KnownCurve(*learner));
  }
  comparison.set_better_learner(*std::ranges::find_if(
      checkpoint.ranking(),
      [&](const std::string& name) { return name == first || name == second; }));
  if (const auto match =
          MatchCurves(known, forecaster.references(), PlanSize(measurement, settings))) {
    const auto choice = [&](const std::vector<double>& errors) {
      return errors[0] == errors[1] ? comparison.better_learner()
                                    : (errors[0] < errors[1] ? first : second);
    };
    comparison.mutable_nearest_data_sets()->Assign(match->data_sets.begin(),
                                                   match->data_sets.end());
    comparison.set_nearest_curves_choice(choice(match->nearest_errors));
    comparison.set_adapted_curves_choice(choice(match->adapted_errors));
  }
  comparison.set_message(ComparisonMessage(comparison));
  return comparison;
}

}  // namespace forewarn
