#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "server/learners/discretiser.h"
#include "server/learners/fold.h"
#include "server/learners/learner.h"

namespace forewarn {

// A feature whose likelihoods were counted in bins.
struct CountedFeature {
  // What becomes of a missing value.
  enum class Missing { kFavoursNoClass, kTakesCommonestBin };

  // `smoothing` is added to every count.
  CountedFeature(const Fold& fold, Discretisation discretisation, double smoothing,
                 Missing missing);

  Discretisation bins;
  // Class after class, for each bin and then for the two extra ones of Discretisation::Apply.
  std::vector<double> log_likelihoods;
};

// A numeric feature with a normal distribution in each class. Values are rounded to a whole number
// of steps, and a value's likelihood is the distribution's mass over its step.
struct NormalFeature {
  uint32_t feature = 0;
  double step = 0;
  // By class, in steps.
  std::vector<double> means;
  std::vector<double> deviations;
};

// Each of the column's numbers in whole steps, by code, and then kVectorPadding more.
std::vector<double> InSteps(const Column& column, double step);

// What the two Bayesian learners learn: a class's score is its prior times one likelihood for each
// feature.
struct BayesModel : Model {
  // Starts with the priors. `smoothing` is added to each class's size.
  BayesModel(const Fold& fold, double smoothing);

  Predictions Predict(TestRows test, const FitOptions& options) const override;
  size_t MemoryBytes() const override;

  std::vector<double> log_priors;
  std::vector<std::variant<CountedFeature, NormalFeature>> features;
};

}  // namespace forewarn
