#include "server/calibration/accuracy.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>

#include "server/forecast/bounds.h"
#include "server/verdict/verdict.h"

namespace forewarn {
namespace {

constexpr int kReportedSizes[] = {100, 300, 500, 1000};
// A hopeless campaign aims for half of a true best error that is at least this.
constexpr double kHopelessError = 0.08;

// Means by measure and sample count. Measures keep the order of their first case.
class Means {
 public:
  void Add(const std::string& measure, int sample_count, double value) {
    const auto [place, added] = places_.try_emplace(measure, sums_.size());
    if (added) sums_.emplace_back(measure, Sums());
    auto& [sum, count] = sums_[place->second].second[sample_count];
    sum += value;
    ++count;
  }

  std::vector<v1::AccuracyFigure> Figures() const {
    std::vector<v1::AccuracyFigure> figures;
    for (const auto& [measure, sums] : sums_) {
      for (const auto& [sample_count, sum] : sums) {
        v1::AccuracyFigure& figure = figures.emplace_back();
        figure.set_measure(measure);
        figure.set_sample_count(sample_count);
        figure.set_value(sum.first / sum.second);
      }
    }
    return figures;
  }

 private:
  using Sums = std::map<int, std::pair<double, int>>;
  std::map<std::string, size_t> places_;
  std::vector<std::pair<std::string, Sums>> sums_;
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
    miss("bias_line", learners[l].bias_line().predicted());
    miss("the cross-validated error", learners[l].error());
    if (learners[l].has_nearest_curves_error()) {
      miss("nearest curves", learners[l].nearest_curves_error());
      miss("adapted curves", learners[l].adapted_curves_error());
    }
  }
  means.Add("mean miss of best_error", size,
            std::abs(forecast.checkpoint.best_error().predicted() - forecast.outcome->best_error));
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

// The first checkpoint with one of the verdicts; 0 if there is none.
int FirstWith(std::span<const LeftOutForecast> campaign, double target,
              std::initializer_list<v1::Verdict> verdicts) {
  v1::Settings settings;
  settings.set_target_error(target);
  settings.set_planned_samples(campaign.front().outcome->planned_samples);
  for (const auto& [outcome, checkpoint] : campaign) {
    if (std::ranges::count(verdicts, Judge(*outcome->measurement, settings, checkpoint)) > 0) {
      return checkpoint.sample_count();
    }
  }
  return 0;
}

void AddVerdicts(std::span<const LeftOutForecast> campaign, Means& means) {
  const double best = campaign.front().outcome->best_error;
  means.Add("campaigns ever stopped though the target is 1 point above the best error", 0,
            FirstWith(campaign, best + kNearMiss, {v1::VERDICT_STOP}) > 0);
  if (best > kNearMiss) {
    means.Add(
        "campaigns ever promised a target 1 point below the best error", 0,
        FirstWith(campaign, best - kNearMiss, {v1::VERDICT_ON_TRACK, v1::VERDICT_TARGET_MET}) > 0);
  }
  if (best < kHopelessError) return;
  const int stop = FirstWith(campaign, best / 2, {v1::VERDICT_STOP});
  for (const int size : kReportedSizes) {
    means.Add("hopeless campaigns stopped", size, stop > 0 && stop <= size);
  }
}

}  // namespace

std::vector<v1::AccuracyFigure> ScoreForecasts(std::span<const LeftOutForecast> forecasts) {
  Means means;
  for (const LeftOutForecast& forecast : forecasts) {
    if (std::ranges::count(kReportedSizes, forecast.checkpoint.sample_count()) > 0) {
      AddMisses(forecast, means);
    }
  }
  for (const LeftOutForecast& forecast : forecasts) AddBounds(forecast, means);
  for (auto first = forecasts.begin(); first != forecasts.end();) {
    const auto last = std::find_if(first, forecasts.end(), [&](const LeftOutForecast& forecast) {
      return forecast.outcome->campaign != first->outcome->campaign;
    });
    AddVerdicts({first, last}, means);
    first = last;
  }
  return means.Figures();
}

}  // namespace forewarn
