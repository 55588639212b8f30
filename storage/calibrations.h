#pragma once

#include "absl/status/statusor.h"
#include "forewarn/v1/admin.pb.h"

// Calibrations are numbered from 1 without gaps, and never change.

namespace forewarn {

class Sql;

// Stores it, inactive, under the next version, which it gives.
int InsertCalibration(Sql& sql, const v1::Calibration& calibration);

// These fail with NOT_FOUND. A summary lacks the regressions and curves.
absl::StatusOr<v1::StoredCalibration> FindCalibration(Sql& sql, int version);
absl::StatusOr<v1::StoredCalibration> FindCalibrationSummary(Sql& sql, int version);

// 0 before the first is activated.
int ActiveCalibrationVersion(Sql& sql);
void SetActiveCalibration(Sql& sql, int version);

}  // namespace forewarn
