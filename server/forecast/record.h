#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/calibration.pb.h"
#include "server/forecast/calibrate.h"

// The pieces of MeasureDataSet, and the check on records from elsewhere.
namespace forewarn {

// The samples in the order of one campaign, numbered from 0.
std::vector<v1::Sample> CampaignOrder(const DataSet& data_set, int campaign);

// The training sizes of a data set's true curves. The last is that of ten-fold cross-validation.
std::vector<int> TrueCurveSizes(int sample_count);

// Whether the data set is small enough to have a true curve for rbf_svm.
bool GetsRbfCurve(const DataSet& data_set);

// Each learner's curve over all the samples.
absl::StatusOr<std::vector<v1::ReferenceCurve>> MeasureTrueCurves(const DataSet& data_set,
                                                                  const Effort& effort);

// Whether a fit can rely on the record: this protocol, the standard learners, and sane numbers.
absl::Status CheckRecord(const v1::DataSetRecord& record);

}  // namespace forewarn
