#pragma once

#include <string>

#include "client/views/audit_record.h"
#include "client/views/next_steps.h"
#include "forewarn/v1/station.pb.h"

// The station must have its checkpoints and its issued verdicts.
namespace forewarn::views {

// The content of a station's page on the board: the report without the auditor's record.
std::string StationHtml(const v1::Station& station);

// A page to keep or pass on. It has no script. `line_of` is null if there is no file to look in.
std::string ReportPage(const v1::Station& station, const AuditRecord& record,
                       const LineOfSample& line_of = {});

}  // namespace forewarn::views
