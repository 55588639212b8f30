#pragma once

#include "absl/status/statusor.h"
#include "client/cli/client.h"
#include "client/views/audit_record.h"

namespace forewarn::cli {

// Reads all the samples that the station had when it was fetched, and its history.
absl::StatusOr<views::AuditRecord> FetchAuditRecord(const Client& client,
                                                    const v1::Station& station);

}  // namespace forewarn::cli
