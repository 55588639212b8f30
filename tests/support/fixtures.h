#pragma once

#include <span>
#include <vector>

#include "server/calibration/calibrate.h"
#include "server/measure/measure.h"
#include "tests/support/known_floors.h"

namespace forewarn {

inline const std::vector<double> kEvenShares = {0.5, 0.5};

inline v1::Settings Aiming(double target_error) {
  v1::Settings settings;
  settings.set_target_error(target_error);
  return settings;
}

inline Table TableOf(const DataSet& data_set, size_t sample_count) {
  Table table(data_set.features);
  table.Append(std::span(data_set.samples).first(sample_count));
  return table;
}

inline v1::Measurement MeasureAll(const DataSet& data_set, const v1::Settings& settings = {}) {
  return Measure(TableOf(data_set, data_set.samples.size()), settings, {}).value();
}

}  // namespace forewarn
