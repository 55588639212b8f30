#include "server/verdict/verdict.h"

#include <algorithm>
#include <optional>

#include "proto/settings.h"

namespace forewarn {
namespace {

constexpr int kLeastOtherParts = 20;

// Without a target, a classifier is worth having if it makes at most this share of the guess's
// errors.
constexpr double kShareOfGuess = 0.8;

// Limits on escapes or overkill replace the comparison with the guess: where defects are rare, a
// useful threshold need not beat it.
std::optional<double> ErrorTarget(const v1::Settings& settings, const v1::Checkpoint& checkpoint) {
  if (settings.has_target_error()) return settings.target_error();
  if (checkpoint.diagnosis().limit_status() != v1::LIMIT_STATUS_UNSPECIFIED) return std::nullopt;
  return kShareOfGuess * checkpoint.guess_error();
}

}  // namespace

int PlanSize(const v1::Measurement& measurement, const v1::Settings& settings) {
  return std::max(measurement.sample_count(), PlannedSamples(settings));
}

int MissingParts(const v1::Measurement& measurement, const v1::Settings& settings) {
  int all = HasRateLimits(settings) ? measurement.fair_defect_parts() : 0;
  int commonest = 0;
  for (const v1::ClassCount& count : measurement.classes()) {
    all += count.part_count();
    commonest = std::max(commonest, count.part_count());
  }
  // A part with several labels counts for each of them, but is still one part.
  return std::max(0, kLeastOtherParts - std::min(all - commonest, measurement.part_count()));
}

v1::Verdict Judge(const v1::Measurement& measurement, const v1::Settings& settings,
                  const v1::Checkpoint& checkpoint) {
  if (MissingParts(measurement, settings) > 0) return v1::VERDICT_TOO_EARLY;
  const std::optional<double> target = ErrorTarget(settings, checkpoint);
  const v1::LimitStatus limits = checkpoint.diagnosis().limit_status();
  if (limits == v1::LIMIT_STATUS_OUT_OF_REACH ||
      (target && checkpoint.best_error().lower() > *target)) {
    return v1::VERDICT_STOP;
  }
  const auto meets = [&](const v1::Bounded& error) { return !target || error.upper() <= *target; };
  const bool limits_met = limits == v1::LIMIT_STATUS_UNSPECIFIED || limits == v1::LIMIT_STATUS_MET;
  const bool met = limits_met && meets(checkpoint.current_error());
  const bool on_track =
      (limits_met || limits == v1::LIMIT_STATUS_ON_TRACK) && meets(checkpoint.best_error());
  // More of the same labels would not settle these, however undecided the bounds are.
  const v1::Doubt doubt = checkpoint.diagnosis().doubt();
  if (doubt == v1::DOUBT_LEAK) return v1::VERDICT_NEEDS_REVIEW;
  if (HasGoal(settings) && (doubt == v1::DOUBT_DRIFT || doubt == v1::DOUBT_LABEL_BLOCKS ||
                            doubt == v1::DOUBT_ALTERED_COPIES)) {
    return v1::VERDICT_NEEDS_REVIEW;
  }
  // Beating the guess is a reason to go on, but only the user can say what is good enough.
  if (HasGoal(settings) && (met || on_track)) {
    if (doubt != v1::DOUBT_UNSPECIFIED) return v1::VERDICT_NEEDS_REVIEW;
    return met ? v1::VERDICT_TARGET_MET : v1::VERDICT_ON_TRACK;
  }
  return PlanSize(measurement, settings) == measurement.sample_count() ? v1::VERDICT_NEEDS_REVIEW
                                                                       : v1::VERDICT_KEEP_LABELLING;
}

}  // namespace forewarn
