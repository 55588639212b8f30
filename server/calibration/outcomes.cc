#include "server/calibration/outcomes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "proto/settings.h"
#include "server/calibration/true_curves.h"
#include "server/forecast/nearest_curves.h"
#include "server/measure/learner_choice.h"
#include "server/measure/measure.h"

namespace forewarn {
namespace {

// Made-up data sets should hold the extremes in place, not shape the fit.
constexpr double kAnchorWeight = 0.3;

constexpr int kUsualPlanInOrder = 2000;

int UsualPlan(const Outcome& outcome) {
  if (!outcome.in_order) return std::min(outcome.record->sample_count(), PlannedSamples({}));
  return std::min(outcome.campaign->rbegin()->sample_count(), kUsualPlanInOrder);
}

std::set<int> Plans(const Outcome& outcome) {
  const int at_hand = outcome.measurement->sample_count();
  const int most = outcome.in_order ? outcome.campaign->rbegin()->sample_count()
                                    : outcome.record->sample_count();
  std::set<int> plans = {UsualPlan(outcome), at_hand};
  plans.insert(std::begin(kHorizons), std::end(kHorizons));
  std::erase_if(plans, [&](int plan) { return plan < at_hand || plan > most; });
  return plans;
}

void SetFinalErrors(const Curves& curves, Outcome& outcome) {
  for (const v1::LearnerMeasurement& learner : outcome.measurement->learners()) {
    const auto curve = std::ranges::find(curves, learner.learner(), &v1::ReferenceCurve::learner);
    outcome.final_errors.push_back(outcome.in_order ? ErrorAt(*curve, outcome.planned_samples)
                                                    : FinalError(*curve, outcome.planned_samples));
  }
  outcome.best_error = std::ranges::min(outcome.final_errors);
}

// `shared` has all that the campaign's outcomes have in common, and the weight of a checkpoint.
void AddOutcomes(Outcome shared, const Curves& curves, std::vector<Outcome>& outcomes) {
  for (const v1::Measurement& measurement : *shared.campaign) {
    shared.measurement = &measurement;
    const std::set<int> plans = Plans(shared);
    for (const int plan : plans) {
      Outcome& outcome = outcomes.emplace_back(shared);
      outcome.planned_samples = plan;
      outcome.weight /= plans.size();
      SetFinalErrors(curves, outcome);
    }
  }
}

}  // namespace

bool HasUsualPlan(const Outcome& outcome) { return outcome.planned_samples == UsualPlan(outcome); }

bool IsPublished(const Outcome& outcome) {
  const bool is_extreme =
      outcome.planned_samples == kHorizons[0] || outcome.planned_samples == std::end(kHorizons)[-1];
  return !outcome.record->anchor() && !HasOptInLearner(*outcome.measurement) &&
         (HasUsualPlan(outcome) || (is_extreme && !outcome.in_order));
}

std::vector<Outcome> ListOutcomes(std::span<const v1::DataSetRecord> records) {
  std::map<std::string, int> members;
  for (const v1::DataSetRecord& record : records) ++members[record.family()];

  std::vector<Outcome> outcomes;
  for (const v1::DataSetRecord& record : records) {
    const auto family = members.find(record.family());
    const double weight = (record.anchor() ? kAnchorWeight : 1) / std::sqrt(family->second);
    Outcome shared;
    shared.record = &record;
    shared.family = std::distance(members.begin(), family);
    for (const v1::Campaign& campaign : record.campaigns()) {
      shared.campaign = &campaign.measurements();
      shared.weight = weight / record.campaigns_size();
      AddOutcomes(shared, record.curves(), outcomes);
    }
    // Shuffles reuse the same samples and share one weight. Stretches hold others, and count for
    // more.
    for (const v1::Stretch& stretch : record.stretches()) {
      shared.campaign = &stretch.measurements();
      shared.in_order = true;
      shared.weight = weight / std::sqrt(record.stretches_size());
      AddOutcomes(shared, stretch.curves(), outcomes);
    }
  }
  // The records' order must not change a fit, even by rounding.
  std::ranges::stable_sort(outcomes, {}, [](const Outcome& outcome) {
    return std::tie(outcome.family, outcome.record->name());
  });
  return outcomes;
}

}  // namespace forewarn
