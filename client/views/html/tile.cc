#include "client/views/html/tile.h"

#include <fmt/core.h>

#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "client/views/explanation.h"
#include "client/views/html/page.h"
#include "client/views/wording.h"

namespace forewarn::views {
namespace {

std::string TileNotice(const v1::Station& station) {
  if (!IsStalled(station)) return UpdatingNotice(station);
  return station.verdict() == v1::VERDICT_STOP
             ? "checkpoint " + absl::AsciiStrToLower(BadgeOf(station).word)
             : "last verdict: " + Spaced(BadgeOf(station.verdict()));
}

std::string TileFigure(std::string_view name, const v1::CodedReason& reason,
                       std::string_view goal) {
  return fmt::format(
      "<p>{} <b>{}</b>{}</p>", name, Percent(reason.rate()),
      reason.has_goal() ? fmt::format(", {} {}", goal, ExactPercent(reason.goal())) : "");
}

// The rates that the verdict rests on, or else just what the station aims for.
std::string TileFigures(const v1::Station& station) {
  std::string html;
  for (const v1::CodedReason& reason : station.reasons()) {
    const v1::Reason code = reason.code();
    if (code == v1::REASON_FINAL_ERROR) html += TileFigure("Final error", reason, "target");
    if (code == v1::REASON_CURRENT_ERROR) html += TileFigure("Error now", reason, "target");
    if (code == v1::REASON_ESCAPES) html += TileFigure("Escapes", reason, "limit");
    if (code == v1::REASON_OVERKILL) html += TileFigure("Overkill", reason, "limit");
  }
  return html.empty() ? fmt::format("<p>Target: {}</p>", Targets(station.settings())) : html;
}

}  // namespace

std::string TileHtml(const v1::Station& station) {
  Badge badge = BadgeOf(station);
  // A STOP stands until a later verdict withdraws it.
  if (station.verdict() == v1::VERDICT_STOP) badge = BadgeOf(station.verdict());
  // Names are never cut, since they often differ only at the end.
  constexpr size_t kLongName = 20;
  return fmt::format(
      R"(<a class="tile {0}" id="tile-{1}" href="/station/{1}"><h2 class="{2}">{3}</h2>)"
      R"(<strong>{4}</strong><p class="notice">{5}</p><div class="figures">{6}</div>)"
      R"(<p class="reason">{7}</p><footer><span class="samples">Samples: {8}</span>)"
      R"(<progress max="{9}" value="{10}" title="Samples: {8}"></progress>)"
      R"(<span>{11} {12} ago</span></footer></a>)",
      ToneClass(badge.tone), absl::WebSafeBase64Escape(station.name()),
      station.name().size() > kLongName ? "long" : "", EscapeHtml(station.name()), Spaced(badge),
      TileNotice(station), TileFigures(station), EscapeHtml(AdviceOf(station)),
      SamplesOfPlan(station), PlannedSamples(station.settings()), station.sample_count(),
      station.verdict_sample_count() > 0 ? "judged" : "started",
      Age(station.verdict_age_seconds()));
}

}  // namespace forewarn::views
