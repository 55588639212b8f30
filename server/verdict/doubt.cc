#include "server/verdict/doubt.h"

#include <algorithm>

#include "common/statistics.h"
#include "proto/settings.h"

namespace forewarn {
namespace {

// The lead over the guess, in standard errors, that counts as real. It allows for picking the best
// of all the learners at every checkpoint.
constexpr double kConvincingLead = 3;

bool BeatsGuess(const v1::Evidence& evidence, const v1::OperatingPoint& point) {
  // Under limits, the threshold must beat a coin: where defects are rare, a useful one can err more
  // often than passing everything does.
  if (point.has_threshold()) return point.escape().upper() + point.overkill().upper() < 1;
  return LeadsGuess(evidence);
}

// A rise that leaves the error clearly within the target changes nothing. What it does to escapes
// and overkill is not known.
bool DriftMatters(const v1::Measurement& measurement, const v1::Settings& settings) {
  const v1::Drift& drift = measurement.evidence().drift();
  if (!drift.significant()) return false;
  const double share =
      std::min(0.25, 1.0 * drift.latest_sample_count() / measurement.sample_count());
  const double parts = share * measurement.part_count();
  return HasRateLimits(settings) ||
         UpperBound(drift.latest_error() * parts, parts) > settings.target_error();
}

}  // namespace

bool LeadsGuess(const v1::Evidence& evidence) {
  return std::ranges::any_of(evidence.learners(), [](const v1::LearnerEvidence& learner) {
    return learner.lead_over_guess() >= kConvincingLead;
  });
}

int TestedLabelCount(const v1::Evidence& evidence) {
  return std::ranges::count_if(evidence.tested_parts(), [](float parts) { return parts > 0; });
}

v1::Doubt FindDoubt(const v1::Measurement& measurement, const v1::Settings& settings,
                    const v1::OperatingPoint& point) {
  if (!settings.good_label().empty() &&
      std::ranges::count(measurement.classes(), settings.good_label(), &v1::ClassCount::label) ==
          0) {
    return v1::DOUBT_GOOD_LABEL_UNSEEN;
  }
  // All samples after the first quarter may have one label, as after a start-up's scrap.
  const bool one_block =
      measurement.classes_size() > 1 && TestedLabelCount(measurement.evidence()) == 1;
  if (measurement.evidence().label_blocks() || one_block) return v1::DOUBT_LABEL_BLOCKS;
  if (DriftMatters(measurement, settings)) return v1::DOUBT_DRIFT;
  if (!BeatsGuess(measurement.evidence(), point)) return v1::DOUBT_NO_BETTER_THAN_GUESS;
  return v1::DOUBT_UNSPECIFIED;
}

}  // namespace forewarn
