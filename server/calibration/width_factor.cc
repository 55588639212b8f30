#include "server/calibration/width_factor.h"

#include <algorithm>
#include <map>

#include "common/statistics.h"
#include "server/calibration/linear_fit.h"
#include "server/forecast/bounds.h"
#include "server/verdict/doubt.h"
#include "server/verdict/verdict.h"

namespace forewarn {

double CoveringFactor(std::span<const Need> needs) {
  double covering = 0;
  for (const double highest_truth : {Stabilize(1), Stabilize(kLowError)}) {
    std::vector<double> factors;
    std::vector<double> weights;
    for (const Need& need : needs) {
      if (need.truth > highest_truth) continue;
      factors.push_back(need.factor);
      weights.push_back(need.outcome->weight);
    }
    covering = std::max(covering, Quantile(factors, weights, kConfidence));
  }
  return covering;
}

double SafeFactor(std::span<const Need> needs, int sign, double risk) {
  std::map<std::pair<const Measurements*, int>, double> by_campaign;
  for (const Need& need : needs) {
    const Outcome& outcome = *need.outcome;
    // No target lies below an error of 0.
    if (!IsPublished(outcome) || (sign > 0 && outcome.best_error <= kNearMiss)) continue;
    double& factor = by_campaign[{outcome.campaign, outcome.planned_samples}];
    v1::Settings settings;
    settings.set_target_error(Unstabilize(need.truth));
    const bool withheld =
        MissingParts(*outcome.measurement) > 0 ||
        (sign > 0 && FindDoubt(*outcome.measurement, settings) != v1::DOUBT_UNSPECIFIED);
    if (!withheld) factor = std::max(factor, need.factor);
  }
  std::vector<double> factors;
  factors.reserve(by_campaign.size());
  for (const auto& [campaign, factor] : by_campaign) factors.push_back(factor);
  return Quantile(factors, std::vector<double>(factors.size(), 1), 1 - risk);
}

}  // namespace forewarn
