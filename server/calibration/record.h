#pragma once

#include <vector>

#include "server/calibration/calibrate.h"

// The pieces of MeasureDataSet that studies repeat.
namespace forewarn {

// The samples in the order of one campaign, numbered from 0.
std::vector<v1::Sample> CampaignOrder(const DataSet& data_set, int campaign);

// The training sizes of a data set's true curves. The last is that of ten-fold cross-validation.
std::vector<int> TrueCurveSizes(int sample_count);

// Whether the data set is small enough to have a true curve for the opt-in learners.
bool IsSmallEnoughForOptIn(const DataSet& data_set);

}  // namespace forewarn
