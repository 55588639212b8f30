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

// A measurement for each full hundred of the samples.
inline std::vector<v1::Measurement> MeasureAll(const DataSet& data_set,
                                               const v1::Settings& settings = {}) {
  std::vector<v1::Measurement> history;
  for (size_t size = 100; size <= data_set.samples.size(); size += 100) {
    history.push_back(Measure(TableOf(data_set, size), settings, {}).value());
  }
  return history;
}

}  // namespace forewarn
