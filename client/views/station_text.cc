#include "client/views/station_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "client/views/curve_chart.h"
#include "client/views/diagnosis_sections.h"
#include "client/views/explanation.h"
#include "client/views/key_facts.h"
#include "proto/wording.h"

namespace forewarn::views {
namespace {

constexpr int kIndent = 2;
constexpr int kAxisWidth = 9;

std::string SizeAxis(const CurveChart& chart, int width) {
  std::string rule;
  std::string labels;
  int drawn = 0;
  for (const int tick : chart.ticks) {
    const int column = std::lround(chart.Position(tick) * (width - 1));
    const std::string label = Count(tick);
    const size_t start = kAxisWidth + column - label.size() / 2;
    if (start <= labels.size()) continue;
    labels.append(start - labels.size(), ' ').append(label);
    for (; drawn <= column; ++drawn) rule += drawn == column ? "┬" : "─";
  }
  for (; drawn < width; ++drawn) rule += "─";
  return fmt::format("{:>{}}{}\n{}\n", "└", kAxisWidth, rule, labels);
}

std::string ChartText(const CurveChart& chart, const Terminal& terminal) {
  const int width = terminal.columns == 0 ? 64 : std::clamp(terminal.columns - 14, 20, 80);
  const int rows_per_step = std::max(2, 12 / chart.axis.steps);
  const int top = rows_per_step * chart.axis.steps;
  const auto row_of = [&](double error) {
    return std::clamp<int>(std::lround(error / chart.axis.top() * top), 0, top);
  };
  std::vector canvas(top + 1, std::vector<std::string>(width));
  for (int column = 0; column < width; ++column) {
    // A column takes in its right half, so that the forecast's first point is drawn.
    const auto forecast = chart.ForecastAt((column + 0.5) / (width - 1));
    for (int row = forecast ? row_of(forecast->lower) : top + 1;
         forecast && row <= row_of(forecast->upper); ++row) {
      canvas[row][column] = terminal.Dim("░");
    }
    if (chart.target) canvas[row_of(*chart.target)][column] = terminal.Paint("╌", Tone::kGood);
    if (forecast) canvas[row_of(forecast->error)][column] = terminal.Paint("•", Tone::kNeutral);
  }
  for (const CurveChart::Point& point : chart.measured) {
    canvas[row_of(point.error)][std::lround(chart.Position(point.size) * (width - 1))] = "●";
  }

  std::string text = fmt::format("\n{}\n", terminal.Bold("Error by training samples"));
  for (int row = top; row >= 0; --row) {
    const bool ticked = row % rows_per_step == 0;
    text += fmt::format("{:>{}} {}", ticked ? Percent(chart.axis.top() * row / top) : "",
                        kAxisWidth - 2, ticked ? "┤" : "│");
    for (const std::string& cell : canvas[row]) text += cell.empty() ? " " : cell;
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text + SizeAxis(chart, width) +
         terminal.Paragraph(fmt::format("● {} so far   • forecast   ░ bounds{}", chart.learner,
                                        chart.target ? "   ╌ target" : ""),
                            kAxisWidth);
}

std::string SectionText(const Section& section, const Terminal& terminal) {
  if (section.empty()) return "";
  std::string text = fmt::format("\n{}\n", terminal.Bold(section.title));
  for (const std::string& sentence : section.sentences) {
    text += terminal.Paragraph(sentence, kIndent);
  }
  return section.listing.rows.empty() ? text : text + terminal.Table(section.listing, kIndent);
}

std::string StepText(const NextStep& step) {
  return step.command.empty() ? step.text + "." : fmt::format("{} `{}`.", step.text, step.command);
}

}  // namespace

std::string VerdictLine(const v1::Station& station, const Terminal& terminal) {
  std::string text = Explanation(station);
  for (const NextStep& step : NextSteps(station, {})) text += " " + StepText(step);
  const Badge badge = BadgeOf(station);
  return fmt::format("{} {}\n", Printable(station.name()),
                     Headed(terminal.Paint(badge.word, badge.tone), Printable(text)));
}

std::string StationText(const v1::Station& station, const Terminal& terminal,
                        const LineOfSample& line_of) {
  const Badge badge = BadgeOf(station);
  const std::string age =
      station.verdict_sample_count() == 0
          ? ""
          : fmt::format("  at {} samples, {} ago", Count(station.verdict_sample_count()),
                        Age(station.verdict_age_seconds()));
  const bool fits = terminal.Fits(station.name() + "  " + badge.word + age);
  std::string text =
      fmt::format("{}{}{}{}", terminal.Bold(station.name()), fits ? "  " : "\n",
                  terminal.Paint(badge.word, badge.tone), age.empty() ? "" : terminal.Dim(age));
  text += '\n' + terminal.Paragraph(Explanation(station), kIndent);
  for (const NextStep& step : NextSteps(station, line_of)) {
    text += terminal.Paragraph(StepText(step), kIndent);
  }
  text += '\n';
  for (const Fact& fact : KeyFacts(station)) {
    constexpr int kValueIndent = 23;
    text +=
        terminal.Paragraph(fact.value, kValueIndent).replace(kIndent, fact.name.size(), fact.name);
  }
  const v1::Checkpoint* checkpoint = VerdictCheckpoint(station);
  if (checkpoint == nullptr || !HasFigures(station)) return text;

  text += SectionText(NotesSection(*checkpoint), terminal);
  if (const auto chart = CurveChart::Of(station)) text += ChartText(*chart, terminal);
  text += SectionText(LearnersSection(*checkpoint), terminal);
  constexpr size_t kRowLimit = 8;
  for (const Section& section :
       DiagnosisSections(station, checkpoint->diagnosis(), kRowLimit, line_of)) {
    text += SectionText(section, terminal);
  }
  return text + SectionText(VerdictSection(station), terminal);
}

}  // namespace forewarn::views
