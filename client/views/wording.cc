#include "client/views/wording.h"

#include <fmt/format.h>

#include <algorithm>

#include "absl/time/time.h"
#include "proto/settings.h"

namespace forewarn::views {

std::string FixedPercent(double rate) { return fmt::format("{:.1f}%", 100 * rate); }

std::string WithBounds(const v1::Bounded& rate) {
  return fmt::format("{} ({}-{})", Percent(rate.predicted()), PercentNumber(rate.lower()),
                     PercentNumber(rate.upper()));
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
  switch (verdict) {
    case v1::VERDICT_STOP:
      return {"STOP", Tone::kBad};
    case v1::VERDICT_NEEDS_REVIEW:
      return {"NEEDS_REVIEW", Tone::kDoubtful};
    case v1::VERDICT_TARGET_MET:
      return {"TARGET_MET", Tone::kGood};
    case v1::VERDICT_ON_TRACK:
      return {"ON_TRACK", Tone::kGood};
    case v1::VERDICT_KEEP_LABELLING:
      return {"KEEP_LABELLING", Tone::kNeutral};
    case v1::VERDICT_TOO_EARLY:
      return {"TOO_EARLY", Tone::kPlain};
    default:
      return {"UNKNOWN", Tone::kDoubtful};
  }
}

Badge BadgeOf(const v1::Station& station) {
  if (station.checkpoint_state() == v1::CHECKPOINT_STATE_FAILED) return {"FAILED", Tone::kBad};
  if (station.checkpoint_state() == v1::CHECKPOINT_STATE_OVERDUE) {
    return {"OVERDUE", Tone::kDoubtful};
  }
  return BadgeOf(station.verdict());
}

std::string Reason(std::string_view message) {
  const size_t end = message.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_ ");
  const bool headed = end != std::string_view::npos && message.substr(end).starts_with(": ");
  return std::string(headed ? message.substr(end + 2) : message);
}

std::string Reason(const v1::Station& station) {
  const bool failed = station.checkpoint_state() == v1::CHECKPOINT_STATE_FAILED;
  if (failed || station.checkpoint_state() == v1::CHECKPOINT_STATE_OVERDUE) {
    return fmt::format("a checkpoint {}; see the server's log. The last verdict was {}.",
                       failed ? fmt::format("failed ({})", station.failure()) : "is overdue",
                       BadgeOf(station.verdict()).word);
  }
  return (station.verdict_outdated() ? "(being updated) " : "") + Reason(station.message());
}

std::string ShortReason(const v1::Station& station) {
  std::string reason = Reason(station);
  const size_t end = reason.find(". ");
  return reason.starts_with("best ") && end != std::string::npos ? reason.substr(end + 2) : reason;
}

std::string Targets(const v1::Settings& settings) {
  std::string targets = settings.has_target_error() ? Percent(settings.target_error()) : "";
  const auto add = [&targets](std::string_view name, double rate) {
    targets += fmt::format("{}{} {}", targets.empty() ? "" : ", ", name, Percent(rate));
  };
  if (settings.has_max_escape()) add("escapes", settings.max_escape());
  if (settings.has_max_overkill()) add("overkill", settings.max_overkill());
  return targets.empty() ? "none" : targets;
}

std::string SamplesOfPlan(const v1::Station& station) {
  return fmt::format("{} of {}", Count(station.sample_count()),
                     Count(PlannedSamples(station.settings())));
}

const v1::Checkpoint* VerdictCheckpoint(const v1::Station& station) {
  const auto found = std::ranges::find(station.checkpoints(), station.verdict_sample_count(),
                                       &v1::Checkpoint::sample_count);
  return found == station.checkpoints().end() ? nullptr : &*found;
}

}  // namespace forewarn::views
