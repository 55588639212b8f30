#pragma once

#include <string>
#include <vector>

#include "forewarn/v1/measurement.pb.h"

namespace forewarn {

// A rate on the arcsine scale, where its sampling noise is the same at every height, and back.
double Stabilize(double rate);
double Unstabilize(double angle);

// The error of always answering the commonest label.
double GuessError(const v1::Measurement& measurement);

// What the regressions read. Rates, and so their differences, are on the arcsine scale.
struct Inputs {
  double intercept = 1;

  // How much learning the plan leaves room for: it grows from 0 towards 1 with the plan's size over
  // cross-validation's training size, and shrinks once many parts have shown nothing to learn.
  double reach = 0;
  // The standard deviation that counting the parts gives a rate, and its square root.
  double noise = 0;
  double root_noise = 0;
  // Grows from 0 to 1 with the parts, as measured slopes become worth believing.
  double trust = 0;
  // Falls to 1 at 1,000 parts, in step with the noise.
  double earliness = 0;

  // How much more often the 3rd and 4th nearest neighbours, and the 9th to 16th, have another label
  // than the nearest.
  double close_slope = 0;
  double far_slope = 0;
  // The signal kGrain, in plain rates.
  double grain = 0;
  // How far naive Bayes's error lies above the forest's.
  double complexity = 0;
  // The standard learners' means of `fall` and `variance`.
  double mean_fall = 0;
  double mean_variance = 0;
  // The `kin_gap` of the best standard learner.
  double best_kin_gap = 0;
  // Logarithms, which only tell whether a station is familiar.
  double log_classes = 0;
  double log_features = 0;

  double error = 0;
  double bias = 0;
  // What variance adds to the bias.
  double variance = 0;
  // How far the error lies below the early error, above the training error, above the best standard
  // learner's, and below the guess's.
  double fall = 0;
  double overfit = 0;
  double lag = 0;
  double lead = 0;
  // How far it lies above the disagreement with the nearest neighbour, and, if at all, above that
  // among the closest pairs and among kin.
  double neighbor_gap = 0;
  double tight_gap = 0;
  double kin_gap = 0;
  // How far it lies above the disagreement among twins, times the share of new samples that the
  // plan gives a twin to learn from.
  double lookup = 0;

  // Known once there is a forecast: itself, how far it lies below the error, and that plus the
  // variance as a share of the error.
  double forecast = 0;
  double drop = 0;
  double room = 0;
};

// The member that a regression's term names; null if there is none.
double Inputs::*FindInput(const std::string& name);

// Each measured learner's inputs for a plan.
std::vector<Inputs> LearnerInputs(const v1::Measurement& measurement, int planned_samples);

// Those of the learner with the lowest error, with no plan. They are what makes a station familiar.
Inputs LeadingInputs(const v1::Measurement& measurement);

// The inputs with a forecast filled in.
Inputs WithForecast(Inputs inputs, double forecast);

}  // namespace forewarn
