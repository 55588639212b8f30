#include "client/views/html/report.h"

#include <fmt/core.h>

#include <cstdint>
#include <ctime>

#include "client/views/diagnosis_sections.h"
#include "client/views/explanation.h"
#include "client/views/html/assets.h"
#include "client/views/html/charts.h"
#include "client/views/html/elements.h"
#include "client/views/html/page.h"
#include "client/views/key_facts.h"

namespace forewarn::views {
namespace {

std::string VerdictHtml(const v1::Station& station, const LineOfSample& line_of) {
  const Badge badge = BadgeOf(station);
  std::string html = fmt::format(R"(<header class="verdict {}"><h1>{}</h1><strong>{}</strong>)",
                                 ToneClass(badge.tone), EscapeHtml(station.name()), Spaced(badge));
  if (const std::string notice = UpdatingNotice(station); !notice.empty()) {
    html += fmt::format(R"(<p class="notice">This verdict is {}.</p>)", notice);
  }
  html += "<p>" + EscapeHtml(AdviceOf(station)) + "</p>";
  for (const NextStep& step : NextSteps(station, line_of)) {
    html +=
        fmt::format(R"(<p class="step">{}{}</p>)", EscapeHtml(step.text),
                    step.command.empty() ? "." : " <code>" + EscapeHtml(step.command) + "</code>");
  }
  if (station.verdict_sample_count() > 0) {
    html +=
        fmt::format("<small>Judged on {} samples, {}.{}</small>",
                    Count(station.verdict_sample_count()), Moment(station.verdict_time().seconds()),
                    HasFigures(station)
                        ? " After a rate, brackets give its lower and upper bound, each 95% sure."
                        : "");
  }
  return html + "</header>";
}

// A chart with the words that explain it.
std::string ChartHtml(const Section& words, const std::string& chart) {
  return chart.empty() ? "" : SectionHtml(words, chart);
}

std::string TradeOffSectionHtml(const v1::Settings& settings, const v1::Diagnosis& diagnosis) {
  return ChartHtml(
      {"Escapes against overkill",
       {fmt::format(
           "A stricter threshold lets fewer defects escape, and rejects more good parts.{}",
           HasRateLimits(settings) ? " Only the green area meets the limits." : "")},
       {}},
      TradeOffHtml(diagnosis, settings));
}

std::string SummaryHtml(const v1::Station& station, const v1::Checkpoint& checkpoint) {
  const bool limited = checkpoint.recommendation().has_threshold();
  const auto curve = CurveChart::Of(station);
  return PairHtml(limited ? TradeOffSectionHtml(station.settings(), checkpoint.diagnosis()) : "",
                  ChartHtml({"Learning curve",
                             {limited ? "How more samples change the error without a threshold, "
                                        "when the likeliest label is taken."
                                      : "How more samples change the error. The dots are measured, "
                                        "and the rest is forecast."},
                             {}},
                            curve ? CurveHtml(*curve) : "")) +
         SectionHtml(NotesSection(checkpoint));
}

std::string MistakesHtml(const v1::Settings& settings, const v1::Checkpoint& checkpoint) {
  const v1::Diagnosis& diagnosis = checkpoint.diagnosis();
  return SectionHtml(MistakesSection(settings, diagnosis)) +
         (checkpoint.recommendation().has_threshold() ? ""
                                                      : TradeOffSectionHtml(settings, diagnosis)) +
         SectionHtml(ConfusionSection(diagnosis));
}

std::string CausesHtml(const v1::Station& station, const v1::Checkpoint& checkpoint,
                       const LineOfSample& line_of) {
  const v1::Diagnosis& diagnosis = checkpoint.diagnosis();
  const std::string chart = ForwardErrorsHtml(checkpoint);
  Section over_time = DriftSection(diagnosis.drift());
  over_time.title = "Error over time";
  if (!chart.empty()) {
    over_time.sentences.push_back(fmt::format(
        "Each bar is the error on a stretch of samples, after training on earlier ones only, so "
        "the first quarter has none. The bars differ by {} than chance explains.",
        diagnosis.forward().swings() ? "more" : "no more"));
  }
  return SectionHtml(FeaturesSection(station.feature_ranking())) + SectionHtml(over_time, chart) +
         SectionHtml(OperatorsSection(diagnosis.review(), SIZE_MAX)) +
         SectionHtml(DisputesSection(diagnosis.review(), SIZE_MAX)) +
         SectionHtml(SuspectsSection(diagnosis.review(), SIZE_MAX, line_of));
}

std::string LearnersHtml(const v1::Checkpoint& checkpoint) {
  const v1::BiasLine& line = checkpoint.line();
  return SectionHtml(LearnersSection(checkpoint)) +
         PairHtml(
             ChartHtml({"Bias and variance",
                        {"Bias is the error that a learner repeats whatever it trains on. Variance "
                         "is the part that changes with the training samples."},
                        {}},
                       DecompositionHtml(checkpoint)),
             ChartHtml(
                 {"The bias line",
                  {fmt::format("On the calibration's data sets, the error at the end was about "
                               "{:.3f} + {:.2f} × bias (R² {:.2f}).",
                               line.intercept(), line.slope(), line.r_squared())},
                  {}},
                 BiasLineHtml(checkpoint)));
}

std::string ArticleHtml(const v1::Station& station, const AuditRecord* record,
                        const LineOfSample& line_of) {
  const v1::Checkpoint* checkpoint = HasFigures(station) ? VerdictCheckpoint(station) : nullptr;
  const bool on_file = record != nullptr && record->on_file();
  std::string html = "<article>" + VerdictHtml(station, on_file ? line_of : nullptr) +
                     FactsHtml(KeyFacts(station));
  if (checkpoint != nullptr) {
    html += SummaryHtml(station, *checkpoint) +
            ChapterHtml("Mistakes", MistakesHtml(station.settings(), *checkpoint)) +
            ChapterHtml("Causes", CausesHtml(station, *checkpoint, line_of));
  }
  std::string audit;
  if (record != nullptr) {
    for (const Section& section : AuditSections(station, *record)) audit += SectionHtml(section);
  }
  html += ChapterHtml("Record", audit + SectionHtml(VerdictSection(station)));
  if (checkpoint != nullptr) html += ChapterHtml("All learners", LearnersHtml(*checkpoint));
  if (record != nullptr) {
    html += fmt::format(R"(<p class="colophon">Written {}.</p>)", Moment(std::time(nullptr)));
  }
  return html + "</article>";
}

}  // namespace

std::string StationHtml(const v1::Station& station) { return ArticleHtml(station, nullptr, {}); }

std::string ReportPage(const v1::Station& station, const AuditRecord& record,
                       const LineOfSample& line_of) {
  return Page{.title = StationTitle(station),
              .style = std::string(kReportStyle),
              .body = "<body><main>" + ArticleHtml(station, &record, line_of) + "</main></body>"}
      .Html();
}

}  // namespace forewarn::views
