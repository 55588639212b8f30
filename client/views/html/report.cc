#include "client/views/html/report.h"

#include <fmt/core.h>

#include <ctime>

#include "client/views/explanation.h"
#include "client/views/html/assets.h"
#include "client/views/html/page.h"
#include "client/views/html/svg_charts.h"
#include "client/views/sections.h"

namespace forewarn::views {
namespace {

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

}  // namespace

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

std::string ReportPage(const v1::Station& station, const LineOfSample& line_of) {
  return Page{
      .title = StationTitle(station),
      .style = std::string(kReportStyle),
      .body = fmt::format(R"(<body><main>{}</main><p class="colophon">Forewarn {}, calibration )"
                          "{}. Written {}.</p></body>",
                          StationHtml(station, line_of), FOREWARN_VERSION,
                          station.calibration_version(), Moment(std::time(nullptr)))}
      .Html();
}

}  // namespace forewarn::views
