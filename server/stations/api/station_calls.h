#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "forewarn/v1/station.pb.h"

// The calls that manage stations. service.proto has their contracts.

namespace forewarn {

struct Backend;

absl::Status CreateStation(Backend& backend, const v1::CreateStationRequest& request,
                           v1::CreateStationResponse& response);
absl::Status UpdateStation(Backend& backend, const v1::UpdateStationRequest& request,
                           v1::UpdateStationResponse& response, const std::string& author);
absl::Status ListStationChanges(Backend& backend, const v1::ListStationChangesRequest& request,
                                v1::ListStationChangesResponse& response);
absl::Status DeleteStation(Backend& backend, const std::string& name);
absl::Status ListStations(Backend& backend, const v1::ListStationsRequest& request,
                          v1::ListStationsResponse& response);

// The station as lists show it, and in full.
absl::Status GetStationSummary(Backend& backend, const std::string& name, v1::Station& station);
absl::Status GetStation(Backend& backend, const std::string& name, v1::Station& station);

}  // namespace forewarn
