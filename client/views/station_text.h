#pragma once

#include <string>

#include "client/views/next_steps.h"
#include "client/views/terminal.h"
#include "forewarn/v1/station.pb.h"

namespace forewarn::views {

// The name, the verdict, its reasons and the next steps on one line.
std::string VerdictLine(const v1::Station& station, const Terminal& terminal);

// One station in full, with a chart.
std::string StationText(const v1::Station& station, const Terminal& terminal,
                        const LineOfSample& line_of = {});

}  // namespace forewarn::views
