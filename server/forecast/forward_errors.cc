#include "server/forecast/forward_errors.h"

#include <algorithm>

#include "server/measure/forward_tests.h"

namespace forewarn {

double ForwardError(const v1::Measurement& measurement, int learner) {
  const auto& tests = measurement.forward_tests();
  Tally mean;
  for (int t = std::max(0, tests.size() - 2); t < tests.size(); ++t) {
    mean.Add(SumOfBlocks(tests[t], learner, 0, tests[t].part_counts_size()).rate(), 1);
  }
  return mean.rate();
}

std::vector<Tally> PeriodErrors(const v1::Measurement& measurement, int learner, int blocks) {
  std::vector<Tally> periods;
  for (const v1::ForwardTest& test : measurement.forward_tests()) {
    for (int first = 0; first < kBlocksPerQuarter; first += blocks) {
      const Tally period = SumOfBlocks(test, learner, first, blocks);
      if (period.total > 0) periods.push_back(period);
    }
  }
  return periods;
}

Spread ForwardSpread(const v1::Measurement& measurement, int learner) {
  return SpreadOf(PeriodErrors(measurement, learner, kBlocksPerQuarter / 2));
}

}  // namespace forewarn
