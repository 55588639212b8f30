#include "client/views/sections.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace forewarn::views {
namespace {

std::string MoreSamples(const v1::SamplesNeeded& needed) {
  const std::string horizon = Count(needed.horizon());
  if (!needed.has_at_least()) return fmt::format("no plan up to {} is enough", horizon);
  if (!needed.has_likely()) return fmt::format("probably over {} in all", horizon);
  if (needed.has_at_most() && needed.at_most() == 0) return "none";
  const std::string likely =
      needed.likely() == 0 ? "probably none" : "about " + Count(needed.likely());
  if (!needed.has_at_most()) return fmt::format("{} (no upper bound yet)", likely);
  return fmt::format("{} ({}-{})", likely, Count(needed.at_least()), Count(needed.at_most()));
}

}  // namespace

std::vector<const v1::Station*> InNameOrder(const v1::ListStationsResponse& list) {
  std::vector<const v1::Station*> stations(list.stations().pointer_begin(),
                                           list.stations().pointer_end());
  std::ranges::sort(stations, [](const v1::Station* a, const v1::Station* b) {
    return strverscmp(a->name().c_str(), b->name().c_str()) < 0;
  });
  return stations;
}

Listing ListStations(std::span<const v1::Station* const> stations) {
  Listing listing = {
      {"Station", "Verdict", "Age", "Samples", "Final error", "Target", "Reason"}, "llrrrrl", {}};
  for (const v1::Station* entry : stations) {
    const v1::Station& station = *entry;
    const Badge badge = BadgeOf(station);
    listing.rows.push_back({station.name(),
                            {badge.word, badge.tone},
                            Age(station.verdict_age_seconds()),
                            SamplesOfPlan(station),
                            station.has_best_error() ? WithBounds(station.best_error()) : "-",
                            Targets(station.settings()),
                            ShortReason(station)});
  }
  return listing;
}

std::vector<Fact> KeyFacts(const v1::Station& station) {
  std::vector<Fact> facts = {{"Samples", SamplesOfPlan(station)},
                             {"Target", Targets(station.settings())}};
  const v1::Checkpoint* checkpoint = VerdictCheckpoint(station);
  if (checkpoint == nullptr) return facts;
  facts.push_back({"Final error", WithBounds(checkpoint->best_error())});
  facts.push_back({"Error now", WithBounds(checkpoint->current_error())});
  facts.push_back({"Error of guessing", Percent(checkpoint->guess_error())});
  facts.push_back({"Best learner", checkpoint->best_learner()});
  if (checkpoint->has_samples_needed()) {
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
  return {"Learners, best first", {}, ListLearners(RankedLearners(checkpoint))};
}

Section VerdictSection(const v1::Station& station) {
  Section section = {
      "Verdicts so far", {}, {{"Samples", "Verdict", "Final error", "Best learner"}, "rlrl", {}}};
  const auto& checkpoints = station.checkpoints();
  for (int i = 0; i < checkpoints.size() && checkpoints.size() > 1; ++i) {
    const v1::Checkpoint& checkpoint = checkpoints[i];
    const bool changed = i == 0 || checkpoint.verdict() != checkpoints[i - 1].verdict();
    if (!changed && i + 1 < checkpoints.size()) continue;
    const Badge badge = BadgeOf(checkpoint.verdict());
    section.listing.rows.push_back({Count(checkpoint.sample_count()),
                                    {badge.word, badge.tone},
                                    WithBounds(checkpoint.best_error()),
                                    checkpoint.best_learner()});
  }
  return section;
}

}  // namespace forewarn::views
