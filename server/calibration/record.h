#pragma once

#include <vector>

#include "server/calibration/calibrate.h"

// The pieces of MeasureDataSet that studies repeat.
namespace forewarn {

// The samples in the order of one campaign, numbered from 0.
std::vector<v1::Sample> CampaignOrder(const DataSet& data_set, int campaign);

// Whether the data set is small enough to have a true curve for the opt-in learners.
bool IsSmallEnoughForOptIn(const DataSet& data_set);

}  // namespace forewarn
