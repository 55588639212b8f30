#include "server/stations/checkpoints/verdict_issuer.h"

#include <algorithm>

#include "common/status_macros.h"
#include "server/measure/measure.h"
#include "server/stations/checkpoints/current_verdict.h"
#include "server/verdict/checkpoint.h"
#include "storage/calibrations.h"
#include "storage/checkpoints.h"
#include "storage/database.h"

namespace forewarn {
namespace {

// A limit on each call, which keeps a station with thousands of checkpoints from holding up the
// others.
constexpr size_t kForecastsPerTurn = 8;

// All that one call's forecasts need, read from one snapshot of the database.
struct Snapshot {
  StationRow station;
  v1::Settings settings;
  CurrentVerdict current;
  std::shared_ptr<const v1::Calibration> calibration;
  // The measurements to forecast, largest first.
  std::vector<v1::Measurement> measurements;
};

absl::StatusOr<std::vector<v1::Checkpoint>> ForecastAll(const Snapshot& snapshot) {
  std::vector<v1::Checkpoint> checkpoints;
  for (const v1::Measurement& measurement : snapshot.measurements) {
    FOREWARN_ASSIGN_OR_RETURN(
        checkpoints.emplace_back(),
        MakeCheckpoint(measurement, snapshot.settings, *snapshot.calibration));
  }
  return checkpoints;
}

// Gives the new verdict's checkpoint, if there is one. `newest_size` is that of the largest
// checkpoint that the station's samples allow.
std::optional<v1::Checkpoint> IssueIfDue(Sql& sql, const StationRow& station, int newest_size) {
  const CurrentVerdict current = CurrentVerdict::Of(sql, station);
  const std::vector<int> sizes = ForecastSizes(sql, station.id, current.calibration_version);
  const int newest = sizes.empty() ? 0 : sizes.back();
  const int current_size = current.verdict.sample_count();
  const bool due =
      current.outdated ? newest >= std::min(current_size, newest_size) : newest > current_size;
  if (!due) return std::nullopt;
  v1::Checkpoint checkpoint = FindForecast(sql, station.id, current.calibration_version, newest)
                                  .value_or(EmptyCheckpoint());
  IssueVerdict(sql, station, checkpoint);
  return checkpoint;
}

}  // namespace

std::vector<int> MissingForecasts(Sql& sql, int station_id, int calibration_version) {
  std::vector<int> missing;
  std::ranges::set_difference(MeasuredSizes(sql, station_id),
                              ForecastSizes(sql, station_id, calibration_version),
                              std::back_inserter(missing));
  return missing;
}

absl::StatusOr<VerdictIssuer::Outcome> VerdictIssuer::Advance(int station_id) {
  Outcome outcome;
  Snapshot snapshot;
  FOREWARN_RETURN_IF_ERROR(database_.Read([&](Sql& sql) -> absl::Status {
    const std::optional<StationRow> station = FindStation(sql, station_id);
    if (!station) return absl::OkStatus();
    outcome.station = station->name;
    snapshot.station = *station;
    snapshot.current = CurrentVerdict::Of(sql, *station);
    const int version = snapshot.current.calibration_version;
    const std::vector<int> missing = MissingForecasts(sql, station_id, version);
    if (missing.empty()) return absl::OkStatus();
    outcome.more = missing.size() > kForecastsPerTurn;
    snapshot.settings = ReadSettings(sql, station_id);
    for (size_t i = 1; i <= std::min(missing.size(), kForecastsPerTurn); ++i) {
      snapshot.measurements.push_back(
          ReadMeasurement(sql, station_id, missing[missing.size() - i]));
    }
    FOREWARN_ASSIGN_OR_RETURN(snapshot.calibration, calibrations_.Get(sql, version));
    return absl::OkStatus();
  }));
  if (snapshot.measurements.empty() && !snapshot.current.outdated) return outcome;

  FOREWARN_ASSIGN_OR_RETURN(const std::vector<v1::Checkpoint> checkpoints, ForecastAll(snapshot));
  FOREWARN_RETURN_IF_ERROR(database_.Write([&](Sql& sql) {
    const std::optional<StationRow> station = FindStation(sql, station_id);
    const int version = snapshot.current.calibration_version;
    if (!station || station->revision != snapshot.station.revision ||
        ActiveCalibrationVersion(sql) != version) {
      outcome.more = true;
      return absl::OkStatus();
    }
    for (const v1::Checkpoint& checkpoint : checkpoints) {
      SaveForecast(sql, station_id, version, checkpoint);
    }
    outcome.stored = !checkpoints.empty();
    outcome.issued =
        IssueIfDue(sql, *station, policy_.SizesOf(sql, station_id).Newest(station->sample_count));
    return absl::OkStatus();
  }));
  return outcome;
}

absl::StatusOr<VerdictIssuer::Outcome> VerdictIssuer::IssueOutdated(
    int station_id, const OutdatedMeasurement& outdated) {
  int version = 0;
  std::shared_ptr<const v1::Calibration> calibration;
  FOREWARN_RETURN_IF_ERROR(database_.Read([&](Sql& sql) -> absl::Status {
    version = ActiveCalibrationVersion(sql);
    FOREWARN_ASSIGN_OR_RETURN(calibration, calibrations_.Get(sql, version));
    return absl::OkStatus();
  }));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Checkpoint checkpoint,
                            MakeCheckpoint(outdated.measurement, outdated.settings, *calibration));
  Outcome outcome;
  FOREWARN_RETURN_IF_ERROR(database_.Write([&](Sql& sql) {
    const std::optional<StationRow> station = FindStation(sql, station_id);
    if (station && station->sample_count >= checkpoint.sample_count() &&
        ActiveCalibrationVersion(sql) == version &&
        CurrentVerdict::Of(sql, *station).verdict.revision() <= outdated.revision) {
      IssueVerdict(sql, *station, checkpoint, outdated.revision);
      outcome = {.station = station->name, .issued = checkpoint};
    }
    return absl::OkStatus();
  }));
  return outcome;
}

}  // namespace forewarn
