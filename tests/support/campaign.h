#pragma once

#include <span>
#include <string>
#include <vector>

#include "forewarn/v1/calibration.pb.h"
#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/settings.pb.h"
#include "server/calibration/calibrate.h"

// Whole campaigns through the real Measure and Forecast.
namespace forewarn {

// From now on, keeps each campaign's measurements in this folder and reuses those found there.
void CacheCampaignsIn(const std::string& folder);

enum class Looks { kNeverSkipped, kEveryBlock };

v1::Campaign MeasureCampaign(const DataSet& data, const std::string& good_label = "",
                             Looks looks = Looks::kNeverSkipped);

// Each measurement's checkpoint under the shipped calibration.
std::vector<v1::Checkpoint> JudgeCampaign(const v1::Campaign& campaign,
                                          const v1::Settings& settings);

v1::Settings ErrorTarget(double target_error);
v1::Settings Limits(const std::string& good_label, double max_escape, double max_overkill);

bool IsGood(const v1::Checkpoint& checkpoint);
bool IsStop(const v1::Checkpoint& checkpoint);

}  // namespace forewarn
