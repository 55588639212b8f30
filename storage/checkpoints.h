#pragma once

#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "forewarn/v1/station.pb.h"

// A checkpoint is stored in two parts: its measurement, which takes training, and its forecast,
// which is made again for a new target or calibration. Lists of sizes are ascending.

namespace forewarn {

class Sql;

void InsertMeasurement(Sql& sql, int station_id, const v1::Measurement& measurement);
// The measurement must exist.
v1::Measurement ReadMeasurement(Sql& sql, int station_id, int sample_count);
std::vector<int> MeasuredSizes(Sql& sql, int station_id);
// Deletes the measurement of this size and its forecast, if there are any.
void DeleteMeasurement(Sql& sql, int station_id, int sample_count);

// Replaces the forecast of that size, whatever its calibration.
void SaveForecast(Sql& sql, int station_id, int calibration_version,
                  const v1::Checkpoint& checkpoint);
std::optional<v1::Checkpoint> FindForecast(Sql& sql, int station_id, int calibration_version,
                                           int sample_count);
std::vector<int> ForecastSizes(Sql& sql, int station_id, int calibration_version);

// These also mark the station's verdict as outdated if they delete its forecast.
void DeleteCheckpointsFrom(Sql& sql, int station_id, int sample_count);
void DeleteForecasts(Sql& sql, int station_id);

void AppendVerdict(Sql& sql, int station_id, const v1::IssuedVerdict& verdict);
std::optional<v1::IssuedVerdict> FindLastVerdict(Sql& sql, int station_id);
// The verdicts are numbered from 1 to this.
int LastVerdictNumber(Sql& sql, int station_id);
// Visits the verdicts numbered above `after` until `visit` gives false.
void ScanVerdicts(Sql& sql, int station_id, int after,
                  absl::FunctionRef<bool(int number, v1::IssuedVerdict&)> visit);

// A change is a verdict that differs from the station's one before. Changes are numbered across all
// stations, and no number is used again. 0 if there has been none.
int LastVerdictChange(Sql& sql);
// Visits the changes numbered above `after`, of one station or with 0 of all, until `visit` gives
// false.
void ScanVerdictChanges(Sql& sql, int station_id, int after,
                        absl::FunctionRef<bool(int number, v1::VerdictChange&)> visit);

}  // namespace forewarn
