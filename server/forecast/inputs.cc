#include "server/forecast/inputs.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string_view>
#include <utility>

#include "server/forecast/signals.h"

namespace forewarn {
namespace {

constexpr std::pair<std::string_view, double Inputs::*> kInputs[] = {
    {"intercept", &Inputs::intercept},
    {"reach", &Inputs::reach},
    {"noise", &Inputs::noise},
    {"root_noise", &Inputs::root_noise},
    {"trust", &Inputs::trust},
    {"close_slope", &Inputs::close_slope},
    {"far_slope", &Inputs::far_slope},
    {"grain", &Inputs::grain},
    {"complexity", &Inputs::complexity},
    {"log_classes", &Inputs::log_classes},
    {"log_features", &Inputs::log_features},
    {"error", &Inputs::error},
    {"bias", &Inputs::bias},
    {"variance", &Inputs::variance},
    {"fall", &Inputs::fall},
    {"overfit", &Inputs::overfit},
    {"lag", &Inputs::lag},
    {"lead", &Inputs::lead},
    {"forecast", &Inputs::forecast},
    {"drop", &Inputs::drop},
    {"room", &Inputs::room},
};

// What more samples can remove decays with this power of their number.
constexpr double kDecay = 0.2;

// The parts at which trust is a half.
constexpr double kTrustedParts = 300;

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

double Reach(const v1::Measurement& measurement, int planned_samples, double guess, double least) {
  const double growth = 0.9 * planned_samples / (0.5 * measurement.sample_count());
  const double lead = std::max(0.0, guess - least) / std::max(guess, kLeastDivisor) / kNoLead;
  const double parts = measurement.part_count() / kFutileParts;
  const double futility = std::exp(-lead * lead) * parts * parts / (1 + parts * parts);
  return (1 - std::pow(growth, -kDecay)) * (1 - kMostFutility * futility);
}

}  // namespace

double Stabilize(double rate) { return std::asin(std::sqrt(std::clamp(rate, 0.0, 1.0))); }

double Unstabilize(double angle) {
  const double root = std::sin(std::clamp(angle, 0.0, std::numbers::pi / 2));
  return root * root;
}

double GuessError(const v1::Measurement& measurement) {
  int commonest = 0;
  for (const v1::ClassCount& count : measurement.classes()) {
    commonest = std::max(commonest, count.sample_count());
  }
  return Signal(measurement, kGuessError,
                1 - static_cast<double>(commonest) / measurement.sample_count());
}

double Inputs::*FindInput(const std::string& name) {
  for (const auto& [known, member] : kInputs) {
    if (known == name) return member;
  }
  return nullptr;
}

std::vector<Inputs> LearnerInputs(const v1::Measurement& measurement, int planned_samples) {
  Inputs shared;
  double least = Stabilize(1);
  for (const v1::LearnerMeasurement& learner : measurement.learners()) {
    const double error = Stabilize(learner.error());
    // Opting in to a learner must not move the others' forecasts.
    if (learner.learner() != "rbf_svm") least = std::min(least, error);
    if (learner.learner() == "naive_bayes") shared.complexity += error;
    if (learner.learner() == "random_forest") shared.complexity -= error;
  }
  const double guess = Stabilize(GuessError(measurement));
  const double nearest = Stabilize(Signal(measurement, kNearestDisagreement));
  shared.reach = Reach(measurement, planned_samples, guess, least);
  shared.noise = 0.5 / std::sqrt(measurement.part_count());
  shared.root_noise = std::sqrt(shared.noise);
  shared.trust = measurement.part_count() / (measurement.part_count() + kTrustedParts);
  shared.close_slope = Stabilize(Signal(measurement, kCloseDisagreement)) - nearest;
  shared.far_slope = Stabilize(Signal(measurement, kFarDisagreement)) - nearest;
  shared.grain = Signal(measurement, kGrain);
  shared.log_classes = std::log(measurement.classes_size());
  shared.log_features = std::log1p(std::max(0.0, Signal(measurement, kFeatureCount)));
  std::vector<Inputs> all;
  for (const v1::LearnerMeasurement& learner : measurement.learners()) {
    Inputs& inputs = all.emplace_back(shared);
    inputs.error = Stabilize(learner.error());
    inputs.bias = Stabilize(learner.bias());
    inputs.variance = inputs.error - inputs.bias;
    inputs.fall = Stabilize(Signal(learner, kEarlyError, learner.error())) - inputs.error;
    inputs.overfit = inputs.error - Stabilize(Signal(learner, kTrainingError, learner.error()));
    inputs.lag = inputs.error - least;
    inputs.lead = guess - inputs.error;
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
