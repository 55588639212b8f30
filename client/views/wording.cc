#include "client/views/wording.h"

#include <fmt/format.h>

#include <algorithm>

#include "absl/time/time.h"
#include "proto/enums.h"
#include "proto/settings.h"
#include "proto/wording.h"

namespace forewarn::views {

std::string WithBounds(const v1::Bounded& rate) {
  return PercentRange(rate.predicted(), rate.lower(), rate.upper());
}

std::string Age(int64_t seconds) {
  if (seconds < 120) return fmt::format("{} s", std::max<int64_t>(seconds, 0));
  if (seconds < 2 * 3600) return fmt::format("{} min", seconds / 60);
  if (seconds < 2 * 86400) return fmt::format("{} h", seconds / 3600);
  return fmt::format("{} d", seconds / 86400);
}

std::string Moment(int64_t unix_seconds) {
  return absl::FormatTime("%Y-%m-%d %H:%M UTC", absl::FromUnixSeconds(unix_seconds),
                          absl::UTCTimeZone());
}

Badge BadgeOf(v1::Verdict verdict) {
  const std::string word = VerdictWord(verdict);
  switch (verdict) {
    case v1::VERDICT_STOP:
      return {word, Tone::kBad};
    case v1::VERDICT_TARGET_MET:
    case v1::VERDICT_ON_TRACK:
      return {word, Tone::kGood};
    case v1::VERDICT_KEEP_LABELLING:
      return {word, Tone::kNeutral};
    case v1::VERDICT_TOO_EARLY:
      return {word, Tone::kPlain};
    case v1::VERDICT_NEEDS_REVIEW:
    case v1::VERDICT_UNSPECIFIED:
    case FOREWARN_PLACEHOLDERS(v1::Verdict):
      break;
  }
  return {word, Tone::kDoubtful};
}

Badge BadgeOf(const v1::Station& station) {
  if (station.checkpoint_state() == v1::CHECKPOINT_STATE_FAILED) return {"FAILED", Tone::kBad};
  if (station.checkpoint_state() == v1::CHECKPOINT_STATE_OVERDUE) {
    return {"OVERDUE", Tone::kDoubtful};
  }
  Badge badge = BadgeOf(station.verdict());
  // Green is kept for good news that is up to date.
  if (badge.tone == Tone::kGood && !UpdatingNotice(station).empty()) badge.tone = Tone::kNeutral;
  return badge;
}

std::string UpdatingNotice(const v1::Station& station) {
  const auto reason =
      std::ranges::find(station.reasons(), v1::REASON_BEING_UPDATED, &v1::CodedReason::code);
  if (reason == station.reasons().end()) return "";
  return "being updated, from " + Counted(reason->count(), "sample");
}

bool IsStalled(const v1::Station& station) {
  return station.checkpoint_state() == v1::CHECKPOINT_STATE_FAILED ||
         station.checkpoint_state() == v1::CHECKPOINT_STATE_OVERDUE;
}

bool HasFigures(const v1::Station& station) {
  return station.has_recommendation() && station.verdict() != v1::VERDICT_TOO_EARLY;
}

std::string FinalErrorText(const v1::Station& station, const std::string& otherwise) {
  return HasFigures(station) ? WithBounds(station.recommendation().final_error()) : otherwise;
}

std::string Targets(const v1::Settings& settings) {
  std::string targets = settings.has_target_error() ? ExactPercent(settings.target_error()) : "";
  const auto add = [&targets](std::string_view name, double rate) {
    targets += fmt::format("{}{} {}", targets.empty() ? "" : ", ", name, ExactPercent(rate));
  };
  if (settings.has_max_escape()) add("escapes", settings.max_escape());
  if (settings.has_max_overkill()) add("overkill", settings.max_overkill());
  return targets.empty() ? "none" : targets;
}

std::string SamplesOfPlan(const v1::Station& station) {
  const int plan = PlannedSamples(station.settings());
  return fmt::format(fmt::runtime(station.sample_count() > plan ? "{} (plan {})" : "{} of {}"),
                     Count(station.sample_count()), Count(plan));
}

const v1::Checkpoint* VerdictCheckpoint(const v1::Station& station) {
  const auto found = std::ranges::find(station.checkpoints(), station.verdict_sample_count(),
                                       &v1::Checkpoint::sample_count);
  return found == station.checkpoints().end() ? nullptr : &*found;
}

}  // namespace forewarn::views
