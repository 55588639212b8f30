#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "client/files/infer/roles.h"
#include "client/files/infer/scanned_table.h"
#include "forewarn/v1/column_mapping.pb.h"

// What a station remembers about its files.
namespace forewarn::files {

// The options, with what the station knows about missing values and labels added to them.
ReadOptions WithStationAnswers(ReadOptions options);

// The station's mapping once it has this file. `options` are those of WithStationAnswers.
v1::ColumnMapping UpdatedMapping(const ScannedTable& table, const Roles& roles,
                                 const ReadOptions& options);

// Whether the station's first file had no column in this role.
bool IsLateRole(const v1::ColumnMapping& mapping, v1::ColumnRole role);

// Fails if the station's first file has come again, but now gets other IDs. `first_rows_hash` is
// this file's, and becomes the mapping's if that has none.
absl::Status CheckSameIds(const ScannedTable& table, const Roles& roles, uint64_t first_rows_hash,
                          v1::ColumnMapping& mapping);

}  // namespace forewarn::files
