#pragma once

#include <string>

#include "client/views/next_steps.h"
#include "forewarn/v1/station.pb.h"

namespace forewarn::views {

// The body of a page about one station, which has all its checkpoints.
std::string StationHtml(const v1::Station& station, const LineOfSample& line_of = {});

// A page to keep or pass on. It has no script.
std::string ReportPage(const v1::Station& station, const LineOfSample& line_of = {});

}  // namespace forewarn::views
