#include "server/verdict/doubt.h"

#include <algorithm>
#include <utility>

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

bool IsConfirmed(const v1::Settings& settings, const std::string& feature) {
  return std::ranges::count(settings.confirm().features(), feature) > 0;
}

std::vector<v1::Leak> UnconfirmedLeaks(const v1::Evidence& evidence, const v1::Settings& settings) {
  std::vector<v1::Leak> leaks;
  for (const v1::Leak& leak : evidence.leaks()) {
    v1::Leak open;
    open.set_label(leak.label());
    for (const std::string& feature : leak.features()) {
      if (!IsConfirmed(settings, feature)) open.add_features(feature);
    }
    if (!open.features().empty()) leaks.push_back(std::move(open));
  }
  return leaks;
}

bool RestsOnCorrections(const v1::CorrectionEffect& effect, const v1::Settings& settings,
                        const v1::Checkpoint& checkpoint) {
  const v1::OperatingPoint& point = checkpoint.diagnosis().operating_point();
  const bool now = checkpoint.verdict() == v1::VERDICT_TARGET_MET;
  const auto misses = [&](const v1::MistakeRate& rate, double gain, double limit) {
    return limit > 0 && gain > 0 && (now ? rate.upper() : rate.final_upper()) + gain > limit;
  };
  v1::MistakeRate error;
  error.set_upper(checkpoint.current_error().upper());
  error.set_final_upper(checkpoint.best_error().upper());
  return misses(error, effect.error_gain(), settings.target_error()) ||
         misses(point.escape(), effect.escape_gain(), settings.max_escape()) ||
         misses(point.overkill(), effect.overkill_gain(), settings.max_overkill());
}

v1::Doubt FindDoubt(const v1::Measurement& measurement, const v1::Settings& settings,
                    const v1::OperatingPoint& point) {
  if (!settings.good_label().empty() &&
      std::ranges::count(measurement.classes(), settings.good_label(), &v1::ClassCount::label) ==
          0) {
    return v1::DOUBT_GOOD_LABEL_UNSEEN;
  }
  if (!UnconfirmedLeaks(measurement.evidence(), settings).empty()) return v1::DOUBT_LEAK;
  if (measurement.evidence().has_altered_copies() && !settings.distinct_parts()) {
    return v1::DOUBT_ALTERED_COPIES;
  }
  // All samples after the first quarter may have one label, as after a start-up's scrap.
  const auto is_seen = [](const v1::ClassCount& count) { return count.sample_count() > 0; };
  const bool one_block = std::ranges::count_if(measurement.classes(), is_seen) > 1 &&
                         TestedLabelCount(measurement.evidence()) == 1;
  if (measurement.evidence().label_blocks() || one_block) return v1::DOUBT_LABEL_BLOCKS;
  if (DriftMatters(measurement, settings)) return v1::DOUBT_DRIFT;
  if (!BeatsGuess(measurement.evidence(), point)) return v1::DOUBT_NO_BETTER_THAN_GUESS;
  return v1::DOUBT_UNSPECIFIED;
}

}  // namespace forewarn
