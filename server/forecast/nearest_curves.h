#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "forewarn/v1/calibration.pb.h"
#include "forewarn/v1/checkpoint.pb.h"
#include "server/measure/curve.h"

// Leite and Brazdil's (2005) forecast from the most similar complete learning curves.
namespace forewarn {

// A curve's error at any training size: interpolated in the logarithm of the size, and level
// beyond the curve's ends. The curve must have a point.
double ErrorAt(const v1::ReferenceCurve& curve, double training_size);

inline double FinalError(const v1::ReferenceCurve& curve, int planned_samples) {
  return ErrorAt(curve, kFinalShare * planned_samples);
}

struct CurveMatch {
  // Nearest first.
  std::vector<std::string> data_sets;
  // Each learner's mean final error on those data sets (MDS).
  std::vector<double> nearest_errors;
  // The same after scaling each curve to the known one (A_MDS).
  std::vector<double> adapted_errors;
};

// Finds the three data sets whose curves are nearest to the `known` beginnings, one per learner.
// Data sets that reach the plan come before those that do not. Empty if a known curve has no point
// or no data set has a curve for all the learners. A data set's references must be adjacent.
std::optional<CurveMatch> MatchCurves(std::span<const v1::ReferenceCurve> known,
                                      std::span<const v1::ReferenceCurve* const> references,
                                      int planned_samples);

// The learner's measured curve, as MatchCurves takes it.
v1::ReferenceCurve KnownCurve(const v1::LearnerForecast& learner);

}  // namespace forewarn
