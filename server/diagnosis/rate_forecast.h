#pragma once

#include "forewarn/v1/diagnosis.pb.h"
#include "server/diagnosis/statistics.h"

namespace forewarn {

// What more training does to an escape or overkill rate that cross-validation measured.
struct Growth {
  // The planned samples over those at hand, at least 1.
  double plan_ratio = 1;
  // The error forecast's lower and upper bounds, as shares of today's cross-validated error and of
  // its upper bound.
  double lowest_error_ratio = 1;
  double highest_error_ratio = 1;

  // The least share of a rate that may be left after training on the planned samples.
  double LowestShare() const;

  // The most that may be left.
  double HighestShare() const;
};

// A tally as a rate with bounds, now and for the plan. The lower bounds rest on the count `fewest`
// and the upper bounds on `most`.
v1::MistakeRate ForecastRate(Tally tally, double fewest, double most, const Growth& growth);

}  // namespace forewarn
