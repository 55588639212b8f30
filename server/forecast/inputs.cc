#include "server/forecast/inputs.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string_view>
#include <utility>

#include "server/measure/learner_choice.h"
#include "server/measure/signals.h"

namespace forewarn {
namespace {

constexpr std::pair<std::string_view, double Inputs::*> kInputs[] = {
    {"intercept", &Inputs::intercept},
    {"reach", &Inputs::reach},
    {"noise", &Inputs::noise},
    {"root_noise", &Inputs::root_noise},
    {"trust", &Inputs::trust},
    {"earliness", &Inputs::earliness},
    {"close_slope", &Inputs::close_slope},
    {"far_slope", &Inputs::far_slope},
    {"grain", &Inputs::grain},
    {"complexity", &Inputs::complexity},
    {"mean_fall", &Inputs::mean_fall},
    {"mean_variance", &Inputs::mean_variance},
    {"best_kin_gap", &Inputs::best_kin_gap},
    {"log_classes", &Inputs::log_classes},
    {"log_features", &Inputs::log_features},
    {"error", &Inputs::error},
    {"bias", &Inputs::bias},
    {"variance", &Inputs::variance},
    {"fall", &Inputs::fall},
    {"overfit", &Inputs::overfit},
    {"lag", &Inputs::lag},
    {"lead", &Inputs::lead},
    {"neighbor_gap", &Inputs::neighbor_gap},
    {"tight_gap", &Inputs::tight_gap},
    {"kin_gap", &Inputs::kin_gap},
    {"lookup", &Inputs::lookup},
    {"forecast", &Inputs::forecast},
    {"drop", &Inputs::drop},
    {"room", &Inputs::room},
};

// What more samples can remove decays with this power of their number.
constexpr double kDecay = 0.2;

// The parts at which trust is a half.
constexpr double kTrustedParts = 300;

// The parts from which a station is no longer early.
constexpr double kSettledParts = 1000;

// Nothing is being learnt while the best learner's lead is within about this share of the guess's
// error. That costs at most kMostFutility of the reach, and half as much at kFutileParts.
constexpr double kNoLead = 0.08;
constexpr double kMostFutility = 0.9;
constexpr double kFutileParts = 400;

// Keeps a share of an error that is nearly 0 from being pure noise.
constexpr double kLeastDivisor = 0.05;

template <typename Measured>
double Signal(const Measured& measured, const char* name, double otherwise = 0) {
  const auto signal = measured.signals().find(name);
  return signal == measured.signals().end() ? otherwise : signal->second;
}

// Cross-validation trains on half of the samples, and the final error is that of nine tenths.
constexpr double kTrainedNow = 0.5;
constexpr double kTrainedFinally = 0.9;

double Reach(const v1::Measurement& measurement, int planned_samples, double guess, double least) {
  const double growth =
      kTrainedFinally * planned_samples / (kTrainedNow * measurement.sample_count());
  const double lead = std::max(0.0, guess - least) / std::max(guess, kLeastDivisor) / kNoLead;
  const double parts = measurement.part_count() / kFutileParts;
  const double futility = std::exp(-lead * lead) * parts * parts / (1 + parts * parts);
  return (1 - std::pow(growth, -kDecay)) * (1 - kMostFutility * futility);
}

// The share of new samples that have a twin among the planned ones, but none in a training fold.
double TwinsToCome(const v1::Measurement& measurement, int planned_samples) {
  const double chance = std::exp(-Signal(measurement, kLogCells));
  return std::exp(-chance * kTrainedNow * measurement.sample_count()) -
         std::exp(-chance * kTrainedFinally * planned_samples);
}

// The inputs that need no other learner.
Inputs OwnInputs(const v1::Measurement& measurement, const v1::LearnerMeasurement& learner) {
  Inputs inputs;
  inputs.error = Stabilize(learner.error());
  // Whatever was not measured is taken to equal the error, and so to say nothing.
  const auto above = [&](const auto& measured, const char* name) {
    return inputs.error - Stabilize(Signal(measured, name, learner.error()));
  };
  inputs.noise = 0.5 / std::sqrt(measurement.part_count());
  inputs.root_noise = std::sqrt(inputs.noise);
  inputs.trust = measurement.part_count() / (measurement.part_count() + kTrustedParts);
  inputs.earliness = std::sqrt(std::max(1.0, kSettledParts / measurement.part_count()));
  inputs.grain = Signal(measurement, kGrain);
  inputs.log_classes = std::log(measurement.classes_size());
  inputs.log_features = std::log1p(std::max(0.0, Signal(measurement, kFeatureCount)));
  inputs.bias = Stabilize(learner.bias());
  inputs.variance = inputs.error - inputs.bias;
  inputs.fall = -above(learner, kEarlyError);
  inputs.overfit = above(learner, kTrainingError);
  inputs.lead = -above(measurement, kGuessError);
  inputs.neighbor_gap = above(measurement, kNearestDisagreement);
  inputs.close_slope = inputs.neighbor_gap - above(measurement, kCloseDisagreement);
  inputs.far_slope = inputs.neighbor_gap - above(measurement, kFarDisagreement);
  inputs.tight_gap = std::max(0.0, above(measurement, kTightDisagreement));
  inputs.kin_gap = std::max(0.0, above(measurement, kKinDisagreement));
  inputs.lookup = std::max(0.0, above(measurement, kTwinDisagreement));
  return inputs;
}

}  // namespace

double Stabilize(double rate) { return std::asin(std::sqrt(std::clamp(rate, 0.0, 1.0))); }

double Unstabilize(double angle) {
  const double root = std::sin(std::clamp(angle, 0.0, std::numbers::pi / 2));
  return root * root;
}

double GuessError(const v1::Measurement& measurement) { return Signal(measurement, kGuessError); }

double Inputs::*FindInput(const std::string& name) {
  for (const auto& [known, member] : kInputs) {
    if (known == name) return member;
  }
  return nullptr;
}

std::vector<Inputs> LearnerInputs(const v1::Measurement& measurement, int planned_samples) {
  std::vector<Inputs> all;
  Inputs shared;
  double least = Stabilize(1);
  int standard_count = 0;
  for (const v1::LearnerMeasurement& learner : measurement.learners()) {
    const Inputs& inputs = all.emplace_back(OwnInputs(measurement, learner));
    // Opting in to a learner must not move the others' forecasts.
    if (IsOptIn(learner.learner())) continue;
    ++standard_count;
    least = std::min(least, inputs.error);
    shared.mean_fall += inputs.fall;
    shared.mean_variance += inputs.variance;
    if (learner.learner() == "naive_bayes") shared.complexity += inputs.error;
    if (learner.learner() == "random_forest") shared.complexity -= inputs.error;
  }
  const double reach =
      Reach(measurement, planned_samples, Stabilize(GuessError(measurement)), least);
  const double twins_to_come = TwinsToCome(measurement, planned_samples);
  for (Inputs& inputs : all) {
    inputs.reach = reach;
    inputs.complexity = shared.complexity;
    inputs.mean_fall = shared.mean_fall / standard_count;
    inputs.mean_variance = shared.mean_variance / standard_count;
    inputs.lag = inputs.error - least;
    inputs.best_kin_gap =
        std::max(0.0, least - Stabilize(Signal(measurement, kKinDisagreement, 1)));
    inputs.lookup *= twins_to_come;
  }
  return all;
}

Inputs LeadingInputs(const v1::Measurement& measurement) {
  return std::ranges::min(LearnerInputs(measurement, measurement.sample_count()), {},
                          &Inputs::error);
}

Inputs WithForecast(Inputs inputs, double forecast) {
  inputs.forecast = std::max(0.0, forecast);
  inputs.drop = std::max(0.0, inputs.error - inputs.forecast);
  inputs.room = (inputs.drop + inputs.variance) / std::max(inputs.error, kLeastDivisor);
  return inputs;
}

}  // namespace forewarn
