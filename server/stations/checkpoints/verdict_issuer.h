#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/measurement.pb.h"
#include "forewarn/v1/settings.pb.h"
#include "server/stations/checkpoints/calibration_cache.h"
#include "server/stations/checkpoints/checkpoint_sizes.h"

namespace forewarn {

// A measurement whose samples were corrected while it was made. It is never stored.
struct OutdatedMeasurement {
  v1::Measurement measurement;
  // The station as it was measured.
  int revision = 0;
  v1::Settings settings;
};

// Turns stored measurements into forecasts and verdicts. Thread-safe.
class VerdictIssuer {
 public:
  struct Outcome {
    // Empty if the station is gone.
    std::string station;
    // The checkpoint of a new verdict.
    std::optional<v1::Checkpoint> issued;
    bool stored = false;
    // Whether another call has work to do.
    bool more = false;
  };

  VerdictIssuer(Database& database, const CheckpointPolicy& policy, CalibrationCache& calibrations)
      : database_(database), policy_(policy), calibrations_(calibrations) {}

  // Makes a few of the station's missing forecasts, newest first, and issues the verdict due.
  absl::StatusOr<Outcome> Advance(int station_id);

  // Issues the verdict, marked as outdated, unless the station has a
  // verdict of a later revision or no longer so many samples.
  absl::StatusOr<Outcome> IssueOutdated(int station_id, const OutdatedMeasurement& outdated);

 private:
  Database& database_;
  const CheckpointPolicy& policy_;
  CalibrationCache& calibrations_;
};

// The sizes that have a measurement but no forecast under this calibration, ascending.
std::vector<int> MissingForecasts(Sql& sql, int station_id, int calibration_version);

}  // namespace forewarn
