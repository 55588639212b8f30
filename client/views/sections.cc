#include "client/views/sections.h"

#include <fmt/core.h>

#include <algorithm>

#include "client/views/explanation.h"

namespace forewarn::views {
namespace {

std::string MoreSamples(const v1::SamplesNeeded& needed) {
  const std::string horizon = Count(needed.horizon());
  if (!needed.has_at_least()) return fmt::format("no plan up to {} is enough", horizon);
  if (!needed.has_likely()) return fmt::format("probably over {} in all", horizon);
  // The figures are rounded as in the verdict's reasons.
  if (needed.likely() == 0) {
    if (!needed.has_at_most()) return "only to prove it";
    return needed.at_most() == 0 ? "none"
                                 : fmt::format("about {} to prove it", Roughly(needed.at_most()));
  }
  const std::string likely = "about " + Roughly(needed.likely());
  if (!needed.has_at_most()) return likely + " (no upper bound yet)";
  return fmt::format("{} ({}-{})", likely, Roughly(needed.at_least()), Roughly(needed.at_most()));
}

std::string RateNow(const v1::MistakeRate& rate) {
  return fmt::format("{} (at most {})", Percent(rate.rate()), Percent(rate.upper()));
}

// Takes checkpoints or issued verdicts.
template <typename Entries>
Listing ListVerdictChanges(const Entries& entries) {
  Listing listing = {{"Samples", "Verdict", "Final error", "Learner"}, "rlrl", {}};
  for (int i = 0; i < entries.size() && entries.size() > 1; ++i) {
    const auto& entry = entries[i];
    const bool changed = i == 0 || entry.verdict() != entries[i - 1].verdict();
    if (!changed && i + 1 < entries.size()) continue;
    const Badge badge = BadgeOf(entry.verdict());
    // Version 0.1 issued no recommendation, and a fresh start has no figures.
    const bool recommends = entry.has_recommendation();
    const v1::Bounded& error =
        recommends ? entry.recommendation().final_error() : entry.best_error();
    listing.rows.push_back({Count(entry.sample_count()),
                            {badge.word, badge.tone},
                            entry.has_best_error() || recommends ? WithBounds(error) : "-",
                            recommends ? entry.recommendation().learner() : entry.best_learner()});
  }
  return listing;
}

}  // namespace

Listing ListStations(std::span<const v1::Station* const> stations) {
  Listing listing = {
      {"Station", "Verdict", "Age", "Samples", "Final error", "Target", "Reason"}, "llrrrrl", {}};
  for (const v1::Station* entry : stations) {
    const v1::Station& station = *entry;
    const Badge badge = BadgeOf(station);
    const std::string notice = UpdatingNotice(station);
    listing.rows.push_back(
        {station.name(),
         {notice.empty() ? badge.word : badge.word + " (" + notice + ")", badge.tone},
         Age(station.verdict_age_seconds()),
         SamplesOfPlan(station),
         FinalErrorText(station, "-"),
         Targets(station.settings()),
         ShortExplanation(station)});
  }
  return listing;
}

std::vector<Fact> KeyFacts(const v1::Station& station) {
  std::vector<Fact> facts = {{"Samples", SamplesOfPlan(station)},
                             {"Target", Targets(station.settings())}};
  const v1::Checkpoint* checkpoint = VerdictCheckpoint(station);
  if (checkpoint == nullptr) return facts;
  const v1::Recommendation& recommendation = checkpoint->recommendation();
  facts.push_back({"Learner", recommendation.learner()});
  if (recommendation.has_threshold()) {
    const v1::OperatingPoint& point = checkpoint->diagnosis().operating_point();
    facts.push_back({"Threshold", fmt::format("{:.6g}", recommendation.threshold())});
    facts.push_back({"Escapes now", RateNow(point.escape())});
    facts.push_back({"Overkill now", RateNow(point.overkill())});
  }
  facts.push_back({"Error now", WithBounds(recommendation.current_error())});
  facts.push_back({"Final error", WithBounds(recommendation.final_error())});
  facts.push_back({"Error of guessing", Percent(checkpoint->guess_error())});
  // The count is for the error target alone, and would understate what limits need.
  if (checkpoint->has_samples_needed() && !recommendation.has_threshold()) {
    facts.push_back({"More samples needed", MoreSamples(checkpoint->samples_needed())});
  }
  return facts;
}

std::vector<const v1::LearnerForecast*> RankedLearners(const v1::Checkpoint& checkpoint) {
  std::vector<const v1::LearnerForecast*> ranked;
  for (const std::string& name : checkpoint.ranking()) {
    const auto found =
        std::ranges::find(checkpoint.learners(), name, &v1::LearnerForecast::learner);
    if (found != checkpoint.learners().end()) ranked.push_back(&*found);
  }
  return ranked;
}

Listing ListLearners(std::span<const v1::LearnerForecast* const> learners) {
  Listing listing = {
      {"Learner", "Final error", "Bounds", "CV error", "Bias", "Variance", "Bias line"},
      "lrrrrrr",
      {}};
  for (const v1::LearnerForecast* learner : learners) {
    const v1::Bounded& final_error = learner->final_error();
    listing.rows.push_back(
        {learner->learner(), FixedPercent(final_error.predicted()),
         fmt::format("{:.1f}-{:.1f}", 100 * final_error.lower(), 100 * final_error.upper()),
         FixedPercent(learner->error()), FixedPercent(learner->bias()),
         FixedPercent(learner->variance()), FixedPercent(learner->bias_line().predicted())});
  }
  return listing;
}

Section NotesSection(const v1::Checkpoint& checkpoint) {
  return {"Notes", {checkpoint.notes().begin(), checkpoint.notes().end()}, {}};
}

Section LearnersSection(const v1::Checkpoint& checkpoint) {
  Section section = {
      "Learners, lowest final error first", {}, ListLearners(RankedLearners(checkpoint))};
  const v1::Recommendation& recommendation = checkpoint.recommendation();
  for (std::vector<Cell>& row : section.listing.rows) {
    if (row[0].text == recommendation.learner()) row[0].text += " (recommended)";
  }
  if (recommendation.has_threshold()) {
    section.sentences.emplace_back("Here each names the likeliest label, with no threshold.");
  }
  return section;
}

Section VerdictSection(const v1::Station& station) {
  if (station.issued_verdicts().empty()) {
    return {"Verdicts by sample count", {}, ListVerdictChanges(station.checkpoints())};
  }
  return {"Verdicts so far", {}, ListVerdictChanges(station.issued_verdicts())};
}

}  // namespace forewarn::views
