#include "server/verdict/checkpoint.h"

#include <algorithm>
#include <string>
#include <vector>

#include "common/status_macros.h"
#include "proto/limits.h"
#include "proto/shorten.h"
#include "proto/wording.h"
#include "server/forecast/forecaster.h"
#include "server/forecast/outlook.h"
#include "server/verdict/budget.h"
#include "server/verdict/diagnosis.h"
#include "server/verdict/doubt.h"
#include "server/verdict/reasons.h"
#include "server/verdict/verdict.h"

namespace forewarn {
namespace {

// Someone who is told that the labels are enough will train on them today, when the learner that
// wins in the end may still be behind.
std::string LearnerWithLowestError(const Forecaster& forecaster, const v1::Measurement& measurement,
                                   const v1::Settings& settings, const v1::Checkpoint& checkpoint) {
  const bool enough =
      settings.has_target_error() && checkpoint.current_error().upper() <= settings.target_error();
  return enough ? forecaster.BestLearner(measurement, measurement.sample_count())
                : checkpoint.best_learner();
}

// No threshold errs less than the best learner can, which sharpens the threshold's own lower bound.
v1::Bounded AtLeast(const v1::Bounded& best, double predicted, double lower, double upper) {
  v1::Bounded rate;
  rate.set_lower(std::max(lower, best.lower()));
  rate.set_predicted(std::max(predicted, rate.lower()));
  rate.set_upper(std::max(upper, rate.lower()));
  return rate;
}

v1::Recommendation RecommendAtThreshold(const v1::Checkpoint& checkpoint) {
  const v1::OperatingPoint& point = checkpoint.diagnosis().operating_point();
  const v1::MistakeRate& error = point.error();
  v1::Recommendation recommendation;
  recommendation.set_learner(point.learner());
  recommendation.set_threshold(point.threshold());
  *recommendation.mutable_current_error() =
      AtLeast(checkpoint.current_error(), error.rate(), error.lower(), error.upper());
  *recommendation.mutable_final_error() = AtLeast(checkpoint.best_error(), error.final_predicted(),
                                                  error.final_lower(), error.final_upper());
  return recommendation;
}

v1::Recommendation RecommendLearner(const std::string& learner, const Forecaster& forecaster,
                                    const v1::Measurement& measurement, int planned_samples) {
  v1::Recommendation recommendation;
  recommendation.set_learner(learner);
  *recommendation.mutable_current_error() =
      forecaster.ErrorOf(learner, measurement, measurement.sample_count());
  *recommendation.mutable_final_error() = forecaster.ErrorOf(learner, measurement, planned_samples);
  return recommendation;
}

// Sets the diagnosis and the recommendation, which is `learner` unless limits call for another.
void Recommend(const std::string& learner, const Forecaster& forecaster,
               const v1::Measurement& measurement, const v1::Settings& settings,
               v1::Checkpoint& checkpoint) {
  *checkpoint.mutable_diagnosis() = Diagnose(measurement, settings, checkpoint, learner);
  *checkpoint.mutable_recommendation() =
      checkpoint.diagnosis().operating_point().has_threshold()
          ? RecommendAtThreshold(checkpoint)
          : RecommendLearner(learner, forecaster, measurement, PlanSize(measurement, settings));
}

}  // namespace

absl::StatusOr<v1::Checkpoint> MakeCheckpoint(const v1::Measurement& measurement,
                                              const v1::Settings& settings,
                                              const v1::Calibration& calibration) {
  FOREWARN_ASSIGN_OR_RETURN(const Forecaster forecaster, Forecaster::Create(calibration));
  const int planned = PlanSize(measurement, settings);
  FOREWARN_ASSIGN_OR_RETURN(v1::Checkpoint checkpoint, forecaster.Forecast(measurement, planned));

  const std::string learner = LearnerWithLowestError(forecaster, measurement, settings, checkpoint);
  Recommend(learner, forecaster, measurement, settings, checkpoint);
  AddOutlook(forecaster, measurement, planned, checkpoint);
  if (settings.has_target_error() && MissingParts(measurement, settings) == 0) {
    *checkpoint.mutable_samples_needed() =
        CountSamplesNeeded(forecaster, measurement, planned, settings.target_error());
  }

  checkpoint.set_verdict(Judge(measurement, settings, checkpoint));
  if ((checkpoint.verdict() == v1::VERDICT_TARGET_MET ||
       checkpoint.verdict() == v1::VERDICT_ON_TRACK) &&
      RestsOnCorrections(measurement.evidence().corrections(), settings, checkpoint)) {
    checkpoint.mutable_diagnosis()->set_doubt(v1::DOUBT_CORRECTIONS);
    checkpoint.set_verdict(v1::VERDICT_NEEDS_REVIEW);
  }
  checkpoint.set_part_count(measurement.part_count());
  checkpoint.set_picked_count(measurement.picked_count());
  CountSamplesLeft(planned, checkpoint);
  *checkpoint.mutable_reasons() = GiveReasons(measurement, settings, checkpoint);
  checkpoint.set_message(VerdictMessage(checkpoint.verdict(), checkpoint.reasons()));
  for (const v1::CodedReason& reason : checkpoint.reasons()) {
    const Sentence sentence = Describe(reason);
    if (sentence.kind == SentenceKind::kNote) checkpoint.add_notes(sentence.text);
  }
  ShortenLists(checkpoint, kMaxCheckpointBytes);
  return checkpoint;
}

absl::StatusOr<v1::Checkpoint> RecommendAmong(std::span<const std::string> learners,
                                              v1::Checkpoint checkpoint,
                                              v1::Measurement measurement,
                                              const v1::Settings& settings,
                                              const v1::Calibration& calibration) {
  FOREWARN_ASSIGN_OR_RETURN(const Forecaster forecaster, Forecaster::Create(calibration));
  // A learner without thresholds cannot be chosen under limits.
  for (v1::LearnerEvidence& evidence : *measurement.mutable_evidence()->mutable_learners()) {
    if (std::ranges::count(learners, evidence.learner()) == 0) evidence.clear_thresholds();
  }
  const auto best = std::ranges::min_element(learners, {}, [&](const std::string& learner) {
    return forecaster.ErrorOf(learner, measurement, measurement.sample_count()).predicted();
  });
  Recommend(*best, forecaster, measurement, settings, checkpoint);
  return checkpoint;
}

}  // namespace forewarn
