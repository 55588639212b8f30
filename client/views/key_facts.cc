#include "client/views/key_facts.h"

#include <fmt/core.h>

#include <cmath>
#include <string_view>

#include "client/views/wording.h"

namespace forewarn::views {
namespace {

std::string MoreSamples(const v1::SamplesNeeded& needed) {
  const std::string horizon = Count(needed.horizon());
  if (!needed.has_at_least()) return fmt::format("no plan up to {} is enough", horizon);
  if (!needed.has_likely()) return fmt::format("probably over {} in all", horizon);
  // The figures are rounded as in the verdict's reasons.
  if (needed.likely() == 0) {
    if (!needed.has_at_most()) return "not known until the bounds narrow";
    return needed.at_most() == 0 ? "none"
                                 : fmt::format("about {} to prove it", Roughly(needed.at_most()));
  }
  const std::string likely = "about " + Roughly(needed.likely());
  if (!needed.has_at_most()) return likely + " (no upper bound yet)";
  return fmt::format("{} ({}-{})", likely, Roughly(needed.at_least()), Roughly(needed.at_most()));
}

std::string SamplesInAll(const v1::Budget& budget) {
  if (!budget.has_likely_samples()) return "not known until the rates fall";
  const std::string likely = "about " + Roughly(budget.likely_samples());
  if (!budget.has_most_samples()) return likely + " (no upper bound yet)";
  return fmt::format("{} ({}-{})", likely, Roughly(budget.least_samples()),
                     Roughly(budget.most_samples()));
}

Fact TimeFact(const char* name, double days, const v1::Station& station, std::string_view of) {
  return {name,
          "about " + (days < 2 ? Counted(std::ceil(24 * days), "hour") : Roughly(days) + " days"),
          fmt::format(
              "{}, at the recent pace of about {} a day.", of,
              station.samples_per_day() < 1 ? "one or fewer" : Roughly(station.samples_per_day()))};
}

void AddCost(const v1::Station& station, const v1::Checkpoint& checkpoint,
             std::vector<Fact>& facts) {
  if (checkpoint.verdict() == v1::VERDICT_STOP || checkpoint.verdict() == v1::VERDICT_TARGET_MET) {
    if (checkpoint.samples_saved() == 0) return;
    facts.push_back({"Labels saved", Count(checkpoint.samples_saved()),
                     "The rest of the plan, which need not be labelled."});
    if (station.days_saved() > 0) {
      facts.push_back(TimeFact("Time saved", station.days_saved(), station, "For those labels"));
    }
    return;
  }
  if (checkpoint.diagnosis().has_budget()) {
    facts.push_back({"Samples needed", SamplesInAll(checkpoint.diagnosis().budget()),
                     "In all, to prove that the limits are met."});
  } else if (checkpoint.has_samples_needed() && !checkpoint.recommendation().has_threshold()) {
    facts.push_back({"More samples needed", MoreSamples(checkpoint.samples_needed()),
                     "On top of those at hand, to reach the target."});
  }
  if (station.days_left() > 0) {
    facts.push_back(TimeFact("Time left", station.days_left(), station,
                             "For the next " + Counted(checkpoint.samples_left(), "label")));
  }
}

Fact MistakeFact(const char* name, const v1::MistakeRate& rate, std::string_view meaning,
                 double limit) {
  return {name, PercentRange(rate.rate(), rate.lower(), rate.upper()),
          fmt::format("{} {}", meaning,
                      limit > 0 ? fmt::format("The limit is {}.", ExactPercent(limit))
                                : "No limit is set.")};
}

}  // namespace

std::vector<Fact> KeyFacts(const v1::Station& station) {
  const v1::Settings& settings = station.settings();
  const Fact samples = {"Samples", SamplesOfPlan(station), "Labelled so far, and planned."};
  const Fact target = {"Target", Targets(settings), "The highest acceptable share of mistakes."};
  const v1::Checkpoint* checkpoint = VerdictCheckpoint(station);
  if (checkpoint == nullptr || !HasFigures(station)) return {samples, target};

  const v1::Recommendation& recommendation = checkpoint->recommendation();
  const Fact learner = {"Learner", recommendation.learner(), "The recommended kind of classifier."};
  const Fact now = {"Error now", WithBounds(recommendation.current_error()),
                    fmt::format("New parts judged wrongly{}, after training today.",
                                recommendation.has_threshold() ? " at that threshold" : "")};
  const Fact final_error = {"Final error", WithBounds(recommendation.final_error()),
                            "The same, after training at the end of the plan."};
  std::vector<Fact> facts;
  if (recommendation.has_threshold()) {
    const v1::OperatingPoint& point = checkpoint->diagnosis().operating_point();
    facts = {MistakeFact("Escapes now", point.escape(), "Defective parts that would pass.",
                         settings.max_escape()),
             MistakeFact("Overkill now", point.overkill(), "Good parts that would be rejected.",
                         settings.max_overkill()),
             learner,
             {"Threshold", fmt::format("{:.6g}", recommendation.threshold()),
              "A part passes if its score for the good label is at least this."},
             now,
             final_error};
    if (settings.has_target_error()) {
      facts.push_back(
          {"Target", ExactPercent(settings.target_error()), "The highest acceptable error."});
    }
  } else {
    facts = {now,
             final_error,
             target,
             learner,
             {"Error of guessing", Percent(checkpoint->guess_error()),
              "If every part got the commonest label."}};
  }
  facts.push_back(samples);
  AddCost(station, *checkpoint, facts);
  return facts;
}

}  // namespace forewarn::views
