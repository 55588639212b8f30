#include "server/forecast/inputs.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string_view>
#include <utility>

namespace forewarn {
namespace {

constexpr std::pair<std::string_view, double Inputs::*> kInputs[] = {
    {"intercept", &Inputs::intercept},
    {"reach", &Inputs::reach},
    {"noise", &Inputs::noise},
    {"error", &Inputs::error},
    {"bias", &Inputs::bias},
    {"variance", &Inputs::variance},
    {"lag", &Inputs::lag},
    {"forecast", &Inputs::forecast},
    {"drop", &Inputs::drop},
};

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
  return 1 - static_cast<double>(commonest) / measurement.sample_count();
}

double Inputs::*FindInput(const std::string& name) {
  for (const auto& [known, member] : kInputs) {
    if (known == name) return member;
  }
  return nullptr;
}

std::vector<Inputs> LearnerInputs(const v1::Measurement& measurement, int planned_samples) {
  Inputs shared;
  shared.reach = 1 - std::pow(0.5 * measurement.sample_count() / (0.9 * planned_samples), 0.25);
  shared.noise = 0.5 / std::sqrt(measurement.part_count());
  double least = 1;
  for (const auto& learner : measurement.learners()) least = std::min(least, learner.error());
  std::vector<Inputs> all;
  for (const v1::LearnerMeasurement& learner : measurement.learners()) {
    Inputs& inputs = all.emplace_back(shared);
    inputs.error = Stabilize(learner.error());
    inputs.bias = Stabilize(learner.bias());
    inputs.variance = inputs.error - inputs.bias;
    inputs.lag = inputs.error - Stabilize(least);
  }
  return all;
}

Inputs WithForecast(Inputs inputs, double forecast) {
  inputs.forecast = forecast;
  inputs.drop = std::max(0.0, inputs.error - forecast);
  return inputs;
}

}  // namespace forewarn
