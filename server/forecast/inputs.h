#pragma once

#include <string>
#include <vector>

#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/measurement.pb.h"

namespace forewarn {

// A rate on the arcsine scale, where its sampling noise is the same at every height, and back.
double Stabilize(double rate);
double Unstabilize(double angle);

// The error of always answering the commonest label.
double GuessError(const v1::Measurement& measurement);

// What the regressions read. Rates are on the arcsine scale unless a comment says otherwise.
struct Inputs {
  double intercept = 1;
  // From 0, for a plan that trains on no more than cross-validation did, towards 1.
  double reach = 0;
  // The standard deviation that counting the parts gives a rate.
  double noise = 0;

  double error = 0;
  double bias = 0;
  // What variance adds to the bias.
  double variance = 0;
  // How far the error lies above the best learner's.
  double lag = 0;

  // The forecast itself and how far it lies below the error, for the bounds' widths.
  double forecast = 0;
  double drop = 0;
};

// The member that a regression's term names; null if there is none.
double Inputs::*FindInput(const std::string& name);

// Each measured learner's inputs for a plan.
std::vector<Inputs> LearnerInputs(const v1::Measurement& measurement, int planned_samples);

// The inputs with a forecast filled in.
Inputs WithForecast(Inputs inputs, double forecast);

}  // namespace forewarn
