#include "client/views/sections.h"

#include <fmt/core.h>

#include <algorithm>
#include <type_traits>

#include "client/views/explanation.h"

namespace forewarn::views {
namespace {

// Takes checkpoints or issued verdicts.
template <typename Entry>
Listing ListVerdictChanges(const google::protobuf::RepeatedPtrField<Entry>& entries) {
  constexpr bool kIssued = std::is_same_v<Entry, v1::IssuedVerdict>;
  Listing listing = {{"Samples", "Verdict", "Final error", "Learner"}, "rlrl", {}};
  if (kIssued) {
    listing.headings.emplace_back("Issued");
    listing.alignment += 'l';
  }
  for (int i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    const bool changed = i == 0 || entry.verdict() != entries[i - 1].verdict();
    if (!changed && i + 1 < entries.size()) continue;
    const Badge badge = BadgeOf(entry.verdict());
    // Version 0.1 issued no recommendation.
    const bool recommends = entry.has_recommendation();
    const v1::Bounded& error =
        recommends ? entry.recommendation().final_error() : entry.best_error();
    const std::string& learner =
        recommends ? entry.recommendation().learner() : entry.best_learner();
    const bool early = entry.verdict() == v1::VERDICT_TOO_EARLY;
    listing.rows.push_back({Count(entry.sample_count()),
                            {badge.word, badge.tone},
                            early ? "-" : WithBounds(error),
                            early ? "-" : learner});
    if constexpr (kIssued) listing.rows.back().emplace_back(Moment(entry.time().seconds()));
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
      {"Learner", "Final error", "On half", "Bias", "Variance", "Bias line"}, "lrrrrr", {}};
  for (const v1::LearnerForecast* learner : learners) {
    listing.rows.push_back({learner->learner(), WithBounds(learner->final_error()),
                            FixedPercent(learner->error()), FixedPercent(learner->bias()),
                            FixedPercent(learner->variance()),
                            FixedPercent(learner->bias_line().predicted())});
  }
  return listing;
}

Section NotesSection(const v1::Checkpoint& checkpoint) {
  return {"Notes", {checkpoint.notes().begin(), checkpoint.notes().end()}, {}};
}

Section LearnersSection(const v1::Checkpoint& checkpoint) {
  Section section = {"Learners, lowest final error first",
                     {"\"On half\" is the error after training on only half of the samples, which "
                      "bias and variance add up to. The bias line is a rougher forecast of the "
                      "final error from the bias alone, and the verdict does not use it."},
                     ListLearners(RankedLearners(checkpoint))};
  const v1::Recommendation& recommendation = checkpoint.recommendation();
  if (recommendation.has_threshold()) {
    section.sentences.emplace_back("Here each names the likeliest label, with no threshold.");
  }
  for (std::vector<Cell>& row : section.listing.rows) {
    if (row[0].text != recommendation.learner()) continue;
    row[0].text += " (recommended)";
    // The recommendation's bounds are those of the best learner, whichever that turns out to be.
    if (!recommendation.has_threshold()) row[1].text = WithBounds(recommendation.final_error());
  }
  return section;
}

Section VerdictSection(const v1::Station& station) {
  const auto& issued = station.issued_verdicts();
  if (issued.empty()) {
    if (station.checkpoints_size() < 2) return {};
    return {"Verdicts by sample count",
            {"What the first samples would have given, wherever the verdict changes."},
            ListVerdictChanges(station.checkpoints())};
  }
  Section section = {"Verdicts so far", {}, ListVerdictChanges(issued)};
  if (std::ssize(section.listing.rows) < issued.size()) {
    section.sentences.push_back(fmt::format(
        "Of the {} that were issued, these are the changes and the latest.", Count(issued.size())));
  }
  return section;
}

}  // namespace forewarn::views
