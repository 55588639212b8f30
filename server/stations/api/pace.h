#pragma once

#include "forewarn/v1/station.pb.h"
#include "storage/stations.h"

namespace forewarn {

// Sets how fast the station labels, and how long the rest of its campaign takes at that pace. The
// station must have its checkpoint, if there is one.
void AddPace(Sql& sql, const StationRow& row, v1::Station& station);

}  // namespace forewarn
