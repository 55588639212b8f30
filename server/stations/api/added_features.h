#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/station.pb.h"
#include "storage/stations.h"

namespace forewarn {

// Stores the request's add_features, with a missing value in every sample, and gives the names of
// those that were new. The caller must then have the station measured again.
absl::StatusOr<std::vector<std::string>> AddFeatures(Sql& sql, const StationRow& station,
                                                     const v1::UpdateStationRequest& request);

}  // namespace forewarn
