#pragma once

#include "absl/status/status.h"

namespace forewarn {

class Sql;

// The version that this program writes, kept in PRAGMA user_version.
int SchemaVersion();

// Whether the file is empty, or ours and no newer than this program.
absl::Status CheckSchema(Sql& sql);

// Applies the migrations that the file has not had.
void UpgradeSchema(Sql& sql);

}  // namespace forewarn
