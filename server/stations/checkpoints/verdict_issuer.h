#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/checkpoint.pb.h"
#include "forewarn/v1/measurement.pb.h"
#include "server/stations/checkpoints/calibration_cache.h"
#include "server/stations/checkpoints/checkpoint_sizes.h"

namespace forewarn {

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

 private:
  Database& database_;
  const CheckpointPolicy& policy_;
  CalibrationCache& calibrations_;
};

// The sizes that have a measurement but no forecast under this calibration, ascending.
std::vector<int> MissingForecasts(Sql& sql, int station_id, int calibration_version);

}  // namespace forewarn
