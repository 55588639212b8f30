#include "server/forecast/bounds.h"

#include <algorithm>

#include "common/statistics.h"
#include "server/forecast/inputs.h"

namespace forewarn {

v1::Bounded ToRates(const Band& band, int part_count) {
  v1::Bounded rates;
  rates.set_predicted(Unstabilize(band.center));
  const double center = Stabilize(rates.predicted());
  const double errors = rates.predicted() * part_count;
  rates.set_lower(std::min(Unstabilize(center - band.below), LowerBound(errors, part_count)));
  rates.set_upper(std::max(Unstabilize(center + band.above), UpperBound(errors, part_count)));
  return rates;
}

}  // namespace forewarn
