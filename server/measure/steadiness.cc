#include "server/measure/steadiness.h"

#include <algorithm>
#include <cmath>

#include "server/measure/forward_tests.h"
#include "server/measure/signals.h"

namespace forewarn {
namespace {

// In standard errors. A false alarm only widens the bounds, so these are lax. Two rare labels side
// by side already make a correlation, so the labels' must be larger.
constexpr double kClearExcess = 3.5;
constexpr double kClearLabelCorrelation = 5;

// A row without a part ID counts as a part of its own.
double NamedPartCount(const Table& table) {
  return table.parts().cardinality() + std::ranges::count(table.parts().codes(), kMissing);
}

// How the share of the commonest label varies between blocks.
Spread LabelSpread(const CrossValidation& validation) {
  const std::vector<double> weights = PartWeights(validation);
  const std::vector<double> parts = WeighClasses(validation.table, weights);
  const uint32_t commonest = std::ranges::max_element(parts) - parts.begin();
  return SpreadOf(ErrorsByBlock(GuessErrors(validation.table, commonest), weights, 0));
}

}  // namespace

bool IsUnsteady(const CrossValidation& validation, const v1::Measurement& measurement,
                const v1::Drift& drift) {
  if (measurement.forward_tests().empty()) return false;
  const auto in_standard_errors = [&](const char* correlation, double parts) {
    return measurement.signals().at(correlation) * std::sqrt(parts);
  };
  return drift.significant() || drift.improved() ||
         in_standard_errors(kFeatureCorrelation, NamedPartCount(validation.table)) > kClearExcess ||
         in_standard_errors(kLabelCorrelation, measurement.part_count()) > kClearLabelCorrelation ||
         LabelSpread(validation).excess > kClearExcess;
}

}  // namespace forewarn
