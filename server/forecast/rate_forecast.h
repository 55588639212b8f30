#pragma once

#include "common/statistics.h"
#include "forewarn/v1/diagnosis.pb.h"

namespace forewarn {

// What more training does to an escape or overkill rate that cross-validation measured.
struct Growth {
  // The planned samples over those at hand, at least 1.
  double plan_ratio = 1;
  // The error forecast's lower and upper bounds, as shares of today's cross-validated error and of
  // its upper bound.
  double lowest_error_ratio = 1;
  double highest_error_ratio = 1;
  // By the forecast, the lowest error falls as this power of the training size.
  double decay = 0;

  // The least share of a rate that may be left after training on the planned samples.
  double LowestShare() const;
};

// A rate as cross-validation measured it.
struct MeasuredRate {
  Tally tally;
  // The counts that the lower and the upper bounds rest on.
  double fewest = 0;
  double most = 0;
  // The bounds count this many parts as one.
  double inflation = 1;
};

// Which parts a rate is counted over: defective ones for escapes, good ones for overkill. At a
// fixed threshold, more training mostly helps the first.
enum class Side { kDefective, kGood };

// What a measured rate usually comes to after training on the planned samples.
double UsualFinalRate(double rate, Side side, const Growth& growth);

// The rate with its bounds, now and for the plan.
v1::MistakeRate ForecastRate(const MeasuredRate& measured, Side side, const Growth& growth);

}  // namespace forewarn
