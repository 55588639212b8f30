#include "server/calibration/outcomes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "proto/settings.h"
#include "server/forecast/nearest_curves.h"
#include "server/measure/learner_choice.h"
#include "server/measure/measure.h"

namespace forewarn {
namespace {

// Made-up data sets should hold the extremes in place, not shape the fit.
constexpr double kAnchorWeight = 0.5;

std::set<int> Plans(const v1::DataSetRecord& record, int sample_count) {
  std::set<int> plans = {UsualPlan(record), sample_count};
  plans.insert(std::begin(kHorizons), std::end(kHorizons));
  std::erase_if(plans,
                [&](int plan) { return plan < sample_count || plan > record.sample_count(); });
  return plans;
}

void AddFinalErrors(Outcome& outcome) {
  for (const v1::LearnerMeasurement& learner : outcome.measurement->learners()) {
    const auto curve = std::ranges::find(outcome.record->curves(), learner.learner(),
                                         &v1::ReferenceCurve::learner);
    outcome.final_errors.push_back(FinalError(*curve, outcome.planned_samples));
  }
  outcome.best_error = std::ranges::min(outcome.final_errors);
}

}  // namespace

int UsualPlan(const v1::DataSetRecord& record) {
  return std::min(record.sample_count(), PlannedSamples({}));
}

std::span<const v1::Measurement* const> History(const Outcome& outcome) {
  const auto& measurements = outcome.campaign->measurements();
  const auto* first = measurements.data();
  return {first, std::find(first, first + measurements.size(), outcome.measurement) + 1};
}

bool IsPublished(const Outcome& outcome) {
  return !outcome.record->anchor() && outcome.planned_samples == UsualPlan(*outcome.record) &&
         !HasOptInLearner(*outcome.measurement);
}

std::vector<Outcome> ListOutcomes(std::span<const v1::DataSetRecord> records) {
  std::map<std::string, int> members;
  for (const v1::DataSetRecord& record : records) ++members[record.family()];
  std::vector<Outcome> outcomes;
  for (const v1::DataSetRecord& record : records) {
    const auto family = members.find(record.family());
    for (const v1::Campaign& campaign : record.campaigns()) {
      for (const v1::Measurement& measurement : campaign.measurements()) {
        const std::set<int> plans = Plans(record, measurement.sample_count());
        for (const int plan : plans) {
          Outcome& outcome = outcomes.emplace_back();
          outcome.record = &record;
          outcome.campaign = &campaign;
          outcome.measurement = &measurement;
          outcome.family = std::distance(members.begin(), family);
          outcome.planned_samples = plan;
          outcome.weight = (record.anchor() ? kAnchorWeight : 1) /
                           (std::sqrt(family->second) * record.campaigns_size() * plans.size());
          AddFinalErrors(outcome);
        }
      }
    }
  }
  // The records' order must not change a fit, even by rounding.
  std::ranges::stable_sort(outcomes, {}, [](const Outcome& outcome) {
    return std::tie(outcome.family, outcome.record->name());
  });
  return outcomes;
}

}  // namespace forewarn
