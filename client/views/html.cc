#include "client/views/html.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "client/views/assets.h"
#include "client/views/explanation.h"
#include "client/views/sections.h"
#include "client/views/svg_charts.h"
#include "client/views/terminal.h"

namespace forewarn::views {
namespace {

std::string_view ToneClass(Tone tone) {
  constexpr std::string_view kClasses[] = {"bad", "doubtful", "neutral", "good", "plain"};
  return kClasses[static_cast<int>(tone)];
}

std::string Spaced(const Badge& badge) { return absl::StrReplaceAll(badge.word, {{"_", " "}}); }

std::string NextStepsHtml(const v1::Station& station, const LineOfSample& line_of) {
  std::string html;
  for (const NextStep& step : NextSteps(station, line_of)) {
    html +=
        fmt::format(R"(<p class="step">{}{}.</p>)", EscapeHtml(step.text),
                    step.command.empty() ? "" : " <code>" + EscapeHtml(step.command) + "</code>");
  }
  return html;
}

std::string TableHtml(const Listing& listing) {
  if (listing.rows.empty()) return "";
  std::string html = R"(<div class="scroll"><table><thead><tr>)";
  for (size_t i = 0; i < listing.headings.size(); ++i) {
    html += fmt::format(R"(<th class="{}">{}</th>)", listing.alignment[i], listing.headings[i]);
  }
  html += "</tr></thead><tbody>";
  for (const std::vector<Cell>& row : listing.rows) {
    html += "<tr>";
    for (size_t i = 0; i < row.size(); ++i) {
      html += fmt::format(R"(<td class="{} {}">{}</td>)", listing.alignment[i],
                          ToneClass(row[i].tone), EscapeHtml(row[i].text));
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>";
}

// `figure` is HTML. A section with a wide table or figure takes the whole width.
std::string SectionHtml(const Section& section, std::string_view figure = "", bool wide = false) {
  if (section.empty() && figure.empty()) return "";
  std::string html =
      fmt::format(R"(<section class="card{}"><h2>{}</h2>)",
                  wide || section.listing.headings.size() > 4 ? " wide" : "", section.title);
  for (const std::string& text : section.sentences) html += "<p>" + EscapeHtml(text) + "</p>";
  return html.append(figure) + TableHtml(section.listing) + "</section>\n";
}

std::string Key(std::string_view style, std::string_view text) {
  return fmt::format(R"(<span class="key"><i class="{}"></i>{}</span>)", style, EscapeHtml(text));
}

std::string ChartsHtml(const v1::Station& station, const v1::Checkpoint& checkpoint) {
  std::string html;
  if (const auto chart = CurveChart::Of(station)) {
    html +=
        SectionHtml({"Learning curve", {}, {}},
                    Key("measured", chart->learner + " so far") + Key("forecast", "its forecast") +
                        Key("band", "bounds, each at 95%") + CurveSvg(*chart),
                    /*wide=*/true);
  }
  html +=
      SectionHtml({"Bias and variance",
                   {"Bias is the error that a learner repeats whatever it trains on. Variance is "
                    "the part that changes with the training samples."},
                   {}},
                  Key("bias", "bias") + Key("variance", "variance") + DecompositionSvg(checkpoint));
  const v1::BiasLine& line = checkpoint.line();
  return html +
         SectionHtml(
             {"Final error from bias",
              {fmt::format("On the calibration's data sets, final error = {:.3f} + {:.2f} "
                           "× bias (R² {:.2f}). The verdict also weighs other signs.",
                           line.intercept(), line.slope(), line.r_squared())},
              {}},
             Key("forecast", "recommended") + Key("other", "the others") + BiasLineSvg(checkpoint));
}

std::string TileHtml(const v1::Station& station) {
  const Badge badge = BadgeOf(station);
  // Names are never cut, since they often differ only at the end.
  constexpr size_t kLongName = 32;
  return fmt::format(
      R"(<a class="tile {}" href="/station/{}"><h2 class="{}">{}</h2><strong>{}</strong>)"
      R"(<p class="updating">{}</p><p class="figures">Final error <b>{}</b><br>Target <b>{}</b></p><p class="reason">{}</p>)"
      R"(<progress max="{}" value="{}"></progress>)"
      R"(<footer><span>{} samples</span><span>{} ago</span></footer></a>)"
      "\n",
      ToneClass(badge.tone), absl::WebSafeBase64Escape(station.name()),
      station.name().size() > kLongName ? "long" : "", EscapeHtml(station.name()), Spaced(badge),
      UpdatingNotice(station), FinalErrorText(station, "not known yet"),
      Targets(station.settings()), EscapeHtml(ShortExplanation(station)),
      PlannedSamples(station.settings()), station.sample_count(), SamplesOfPlan(station),
      Age(station.verdict_age_seconds()));
}

std::string Page(std::string_view title, std::string_view policy, std::string_view body) {
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; img-src data:{}">
<link rel="icon" href="data:,"><title>{}</title><style>{}</style></head>
{}</html>
)",
      policy, EscapeHtml(title), kStyleSheet, body);
}

}  // namespace

std::string EscapeHtml(std::string_view text) {
  return absl::StrReplaceAll(
      Printable(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string StationHtml(const v1::Station& station, const LineOfSample& line_of) {
  const Badge badge = BadgeOf(station);
  std::string html = fmt::format(
      R"(<article><header class="verdict {}"><h1>{}</h1><strong>{}</strong><p>{}</p>{})"
      R"(<small>{}</small></header><dl class="facts">)",
      ToneClass(badge.tone), EscapeHtml(station.name()), Spaced(badge),
      EscapeHtml(Explanation(station)), NextStepsHtml(station, line_of),
      station.verdict_sample_count() == 0
          ? "No checkpoint yet"
          : fmt::format("From the first {} samples, {}", Count(station.verdict_sample_count()),
                        Moment(station.verdict_time().seconds())));
  for (const Fact& fact : KeyFacts(station)) {
    html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", fact.name, EscapeHtml(fact.value));
  }
  html += "</dl>\n<div class=\"cards\">";
  if (const v1::Checkpoint* checkpoint = VerdictCheckpoint(station)) {
    html += SectionHtml(NotesSection(*checkpoint), "",
                        /*wide=*/true);
    html += ChartsHtml(station, *checkpoint);
    html += SectionHtml(LearnersSection(*checkpoint));
    constexpr size_t kRowLimit = 15;
    for (const Section& section : DiagnosisSections(station, checkpoint->diagnosis(), kRowLimit)) {
      html += SectionHtml(section);
    }
    html += SectionHtml(VerdictSection(station));
  }
  return html + "</div></article>";
}

std::string TilesHtml(std::span<const v1::Station* const> stations) {
  if (stations.empty()) {
    return R"(<p class="empty">No stations yet. <code>forewarn send</code> starts one.</p>)";
  }
  struct Group {
    int count = 0;
    std::string tiles;
  };
  std::map<std::pair<Tone, std::string>, Group> groups;
  for (const v1::Station* station : stations) {
    const Badge badge = BadgeOf(*station);
    Group& group = groups[{badge.tone, Spaced(badge)}];
    ++group.count;
    group.tiles += TileHtml(*station);
  }
  std::string totals;
  std::string tiles;
  for (const auto& [key, group] : groups) {
    totals += fmt::format(R"(<span class="{}"><b>{}</b> {}</span>)", ToneClass(key.first),
                          group.count, key.second);
    tiles += group.tiles;
  }
  constexpr size_t kMostFullTiles = 12;
  return fmt::format(R"(<p class="totals">{}</p><div class="tiles{}">{}</div>)", totals,
                     stations.size() > kMostFullTiles ? " dense" : "", tiles);
}

std::string ReportPage(const v1::Station& station, const LineOfSample& line_of) {
  return Page(fmt::format("{}: {} - Forewarn", station.name(), Spaced(BadgeOf(station))), "",
              fmt::format(R"(<body><main>{}</main><p class="colophon">Forewarn {}, calibration )"
                          "{}. Written {}.</p></body>",
                          StationHtml(station, line_of), FOREWARN_VERSION,
                          station.calibration_version(), Moment(std::time(nullptr))));
}

std::string BoardPage(std::string_view body, std::string_view failure) {
  return Page("Forewarn board", "; script-src 'self'; connect-src 'self'",
              fmt::format(R"(<body class="board{}"><nav><a href="/">Forewarn</a>)"
                          R"(<span id="updated"></span></nav>)"
                          R"(<div id="stale" role="alert"><strong>NO DATA</strong> <span>{}</span>)"
                          R"(</div><main>{}</main><script src="/board.js"></script></body>)",
                          failure.empty() ? "" : " stale", EscapeHtml(failure), body));
}

std::string_view BoardScript() { return kBoardScript; }

}  // namespace forewarn::views
