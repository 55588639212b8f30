#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "forewarn/v1/station.pb.h"
#include "storage/stations.h"

// The history of each station's settings, baseline and features.
namespace forewarn {

// Adds a change that is made now. `station` must already have its new revision. The other arguments
// are explained in v1::StationChange.
void LogStationChange(Sql& sql, const StationRow& station, const std::string& author,
                      const std::string& subject, const std::string& old_value,
                      const std::string& new_value);

// Visits the changes numbered above `after`, until `visit` gives false.
void ScanStationChanges(Sql& sql, int station_id, int after,
                        absl::FunctionRef<bool(int number, v1::StationChange&)> visit);

}  // namespace forewarn
