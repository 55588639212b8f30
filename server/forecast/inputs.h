// What the regressions read. The table in inputs.cc defines each input.

#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "common/statistics.h"
#include "forewarn/v1/measurement.pb.h"

namespace forewarn {

// Names the inputs' definitions. Whatever changes an input's value needs a new name and a refit, or
// stored coefficients would silently come to mean something else.
inline constexpr char kFormula[] = "2";

// The error of always answering the commonest label.
double GuessError(const v1::Measurement& measurement);

// The place in Inputs of the input with this name, if there is one.
std::optional<int> FindInput(std::string_view name);

// One learner's inputs at one checkpoint, for one plan. Rates are on the arcsine scale.
class Inputs {
 public:
  static constexpr int kCapacity = 36;

  // For each measured learner. Each starts with its error as its forecast.
  static std::vector<Inputs> Of(const v1::Measurement& measurement, int planned_samples);

  // Those of the learner with the lowest error, with no plan. They make a station familiar or not.
  static Inputs OfLeader(const v1::Measurement& measurement);

  double operator[](int input) const { return values_[input]; }

  // Cross-validated.
  double error() const { return error_; }
  double variance() const { return variance_; }

  double forecast() const { return forecast_; }
  void set_forecast(double forecast);

 private:
  std::array<float, kCapacity> values_ = {};
  double error_ = 0;
  double variance_ = 0;
  double forecast_ = 0;
};

}  // namespace forewarn
