#pragma once

#include <vector>

#include "server/calibration/linear_fit.h"

namespace forewarn {

struct SelectionOptions {
  // This many leading terms are always chosen.
  int required_terms = 0;
  int most_terms = 12;
  // The share of the left-out loss that a further term must remove.
  double least_gain = 0.002;
  // Whether to refuse a term that would leave any coefficient negative.
  bool positive = false;
};

// Forward selection: adds whichever term most lowers the loss on families left out of the fit,
// while one helps. Returns the terms' indexes in the order chosen.
std::vector<int> SelectTerms(const Observations& candidates, const LinearFitOptions& fit_options,
                             const SelectionOptions& options);

}  // namespace forewarn
