#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/calibration.pb.h"
#include "forewarn/v1/sample.pb.h"
#include "server/estimation/effort.h"

namespace forewarn {

// A complete data set. Its samples must be valid for a Table.
struct DataSet {
  std::string name;
  std::string family;
  std::vector<v1::Feature> features;
  std::vector<v1::Sample> samples;
  // Whether the samples are in the order that they were made.
  bool in_time_order = false;
};

// Measures the true learning curves and several shuffled campaigns. Takes seconds to minutes.
// Fails on fewer than 500 samples.
absl::StatusOr<v1::DataSetRecord> MeasureDataSet(const DataSet& data_set, const Effort& effort);

// Appends the record and drops any other of its name. A data set that counted twice would still be
// in the fit when it is left out.
void AddOrReplace(std::vector<v1::DataSetRecord>& records, v1::DataSetRecord record);

// Fits a calibration and reports its accuracy on left-out families. Takes seconds.
absl::StatusOr<v1::Calibration> FitCalibration(std::span<const v1::DataSetRecord> records,
                                               const Effort& effort);

// The calibration that seeds a fresh database, and the records that it was fitted on.
const v1::Calibration& ShippedCalibration();
std::vector<v1::DataSetRecord> ShippedRecords();

// Writes both as a build embeds them from server/calibration/shipped.
absl::Status SaveForShipping(std::span<const v1::DataSetRecord> records,
                             const v1::Calibration& calibration, const std::string& folder);

}  // namespace forewarn
