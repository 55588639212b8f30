#include "server/calibration/accuracy.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/number_format.h"
#include "common/statistics.h"
#include "server/forecast/bounds.h"
#include "server/verdict/doubt.h"
#include "server/verdict/verdict.h"

namespace forewarn {
namespace {

constexpr int kReportedSizes[] = {100, 300, 500, 1000};
// A hopeless campaign aims for half of a true best error that is at least this.
constexpr double kHopelessError = 0.08;

constexpr char kInOrder[] = ", in production order";

// Means by measure and sample count.
class Means {
 public:
  void Add(const std::string& measure, int sample_count, double value) {
    sums_[{measure, sample_count}].Add(value, 1);
  }

  std::vector<v1::AccuracyFigure> Figures() const {
    std::vector<v1::AccuracyFigure> figures;
    for (const auto& [key, sum] : sums_) {
      v1::AccuracyFigure& figure = figures.emplace_back();
      figure.set_measure(key.first);
      figure.set_sample_count(key.second);
      figure.set_value(sum.rate());
    }
    return figures;
  }

 private:
  std::map<std::pair<std::string, int>, Tally> sums_;
};

void AddMisses(const LeftOutForecast& forecast, Means& means) {
  const int size = forecast.checkpoint.sample_count();
  const std::vector<double>& truths = forecast.outcome->final_errors;
  const auto& learners = forecast.checkpoint.learners();
  for (int l = 0; l < learners.size(); ++l) {
    const auto miss = [&](const std::string& method, double predicted) {
      means.Add("mean miss of " + method, size, std::abs(predicted - truths[l]));
    };
    miss("final_error", learners[l].final_error().predicted());
    means.Add("mean signed miss of final_error", size,
              learners[l].final_error().predicted() - truths[l]);
    miss("bias_line", learners[l].bias_line().predicted());
    miss("the cross-validated error", learners[l].error());
    if (learners[l].has_nearest_curves_error()) {
      miss("nearest curves", learners[l].nearest_curves_error());
      miss("adapted curves", learners[l].adapted_curves_error());
    }
  }
  means.Add("mean miss of best_error", size,
            std::abs(forecast.checkpoint.best_error().predicted() - forecast.outcome->best_error));
  means.Add("mean signed miss of best_error", size,
            forecast.checkpoint.best_error().predicted() - forecast.outcome->best_error);
  for (int a = 0; a < learners.size(); ++a) {
    for (int b = 0; b < learners.size(); ++b) {
      if (truths[a] + kNearMiss > truths[b]) continue;
      const double lead =
          learners[b].final_error().predicted() - learners[a].final_error().predicted();
      means.Add("learner pairs in the right order", size, lead == 0 ? 0.5 : lead > 0);
    }
  }
}

void AddBounds(const LeftOutForecast& forecast, Means& means) {
  const auto check = [&](const std::string& name, const v1::Bounded& bounds, double truth) {
    means.Add(name + " lower bound holds", 0, bounds.lower() <= truth);
    means.Add(name + " upper bound holds", 0, bounds.upper() >= truth);
    if (truth >= kLowError) return;
    means.Add(name + " lower bound holds under 5%", 0, bounds.lower() <= truth);
    means.Add(name + " upper bound holds under 5%", 0, bounds.upper() >= truth);
  };
  const auto& learners = forecast.checkpoint.learners();
  for (int l = 0; l < learners.size(); ++l) {
    check("final_error", learners[l].final_error(), forecast.outcome->final_errors[l]);
    check("bias_line", learners[l].bias_line(), forecast.outcome->final_errors[l]);
  }
  check("best_error", forecast.checkpoint.best_error(), forecast.outcome->best_error);
  means.Add("checkpoints called unfamiliar", 0, forecast.checkpoint.unfamiliar());
}

using CampaignForecasts = std::vector<const LeftOutForecast*>;

// The first checkpoint with one of the verdicts; 0 if there is none.
int FirstWith(const CampaignForecasts& campaign, double target,
              std::initializer_list<v1::Verdict> verdicts) {
  v1::Settings settings;
  settings.set_target_error(target);
  settings.set_planned_samples(campaign.front()->outcome->planned_samples);
  for (const LeftOutForecast* forecast : campaign) {
    const v1::Measurement& measurement = *forecast->outcome->measurement;
    v1::Checkpoint checkpoint = forecast->checkpoint;
    checkpoint.mutable_diagnosis()->set_doubt(FindDoubt(measurement, settings));
    if (std::ranges::count(verdicts, Judge(measurement, settings, checkpoint)) > 0) {
      return checkpoint.sample_count();
    }
  }
  return 0;
}

int FirstStop(const CampaignForecasts& campaign, double target) {
  return FirstWith(campaign, target, {v1::VERDICT_STOP});
}

bool IsEverPromised(const CampaignForecasts& campaign, double target) {
  return FirstWith(campaign, target, {v1::VERDICT_ON_TRACK, v1::VERDICT_TARGET_MET}) > 0;
}

void AddFalseVerdicts(const CampaignForecasts& campaign, const std::string& setting, Means& means) {
  const double best = campaign.front()->outcome->best_error;
  means.Add("campaigns ever stopped though the target is 1 point above the best error" + setting, 0,
            FirstStop(campaign, best + kNearMiss) > 0);
  if (best <= kNearMiss) return;
  means.Add("campaigns ever promised a target 1 point below the best error" + setting, 0,
            IsEverPromised(campaign, best - kNearMiss));
}

void AddVerdicts(const CampaignForecasts& campaign, Means& means) {
  const Outcome& outcome = *campaign.front()->outcome;
  const double best = outcome.best_error;
  if (outcome.in_order) {
    AddFalseVerdicts(campaign, kInOrder, means);
    means.Add(absl::StrCat("campaigns promised twice the best error plus 5 points", kInOrder), 0,
              IsEverPromised(campaign, 2 * best + 0.05));
    if (best < kHopelessError) return;
    means.Add(absl::StrCat("hopeless campaigns stopped", kInOrder), 0,
              FirstStop(campaign, best / 2) > 0);
    return;
  }
  if (std::ranges::count(kHorizons, outcome.planned_samples) > 0) {
    AddFalseVerdicts(campaign, ", plan of " + Count(outcome.planned_samples), means);
  }
  if (!HasUsualPlan(outcome)) return;
  AddFalseVerdicts(campaign, "", means);
  if (best < kHopelessError) return;
  const int hopeless = FirstStop(campaign, best / 2);
  const int unlikely = FirstStop(campaign, best * 3 / 4);
  for (const int size : kReportedSizes) {
    means.Add("hopeless campaigns stopped", size, hopeless > 0 && hopeless <= size);
    means.Add("campaigns for three quarters of the best error stopped", size,
              unlikely > 0 && unlikely <= size);
  }
}

void AddBoundsInOrder(const LeftOutForecast& forecast, Means& means) {
  const v1::Measurement& measurement = *forecast.outcome->measurement;
  if (MissingParts(measurement) > 0 || measurement.evidence().label_blocks()) return;
  const v1::Bounded& bounds = forecast.checkpoint.best_error();
  const double truth = forecast.outcome->best_error;
  means.Add(absl::StrCat("best_error lower bound holds", kInOrder), 0, bounds.lower() <= truth);
  means.Add(absl::StrCat("best_error upper bound holds", kInOrder), 0, bounds.upper() >= truth);
}

}  // namespace

std::vector<v1::AccuracyFigure> ScoreForecasts(std::span<const LeftOutForecast> forecasts) {
  Means means;
  std::map<std::pair<const Measurements*, int>, CampaignForecasts> campaigns;
  for (const LeftOutForecast& forecast : forecasts) {
    const Outcome& outcome = *forecast.outcome;
    campaigns[{outcome.campaign, outcome.planned_samples}].push_back(&forecast);
    if (outcome.in_order) {
      AddBoundsInOrder(forecast, means);
    } else if (HasUsualPlan(outcome)) {
      means.Add("checkpoints called unsteady", 0, outcome.measurement->unsteady());
      AddBounds(forecast, means);
      if (std::ranges::count(kReportedSizes, forecast.checkpoint.sample_count()) > 0) {
        AddMisses(forecast, means);
      }
    }
  }
  for (const auto& [key, campaign] : campaigns) AddVerdicts(campaign, means);
  return means.Figures();
}

}  // namespace forewarn
