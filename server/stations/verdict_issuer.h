#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/calibration.pb.h"
#include "forewarn/v1/checkpoint.pb.h"

namespace forewarn {

class Database;
class Sql;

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

  explicit VerdictIssuer(Database& database) : database_(database) {}

  // Makes the shipped calibration the active one, unless one of this program's protocol is.
  // Measurements made under another protocol are deleted.
  absl::Status Seed();

  // Makes a few of the station's missing forecasts, newest first, and issues the verdict due.
  absl::StatusOr<Outcome> Advance(int station_id);

  // The calibration in full. Fails with NOT_FOUND.
  absl::StatusOr<std::shared_ptr<const v1::Calibration>> Calibration(Sql& sql, int version);

 private:
  Database& database_;

  std::mutex mutex_;  // Guards what follows.
  std::shared_ptr<const v1::Calibration> last_used_;
  // A database in memory holds only the shipped calibration's summary, to start quickly.
  std::shared_ptr<const v1::Calibration> unstored_;
};

// What the forecast of this measured size reads: the never-skipped measurements and its own.
std::vector<v1::Measurement> ReadHistory(Sql& sql, int station_id, int size);

// The sizes that have a measurement but no forecast under this calibration, ascending.
std::vector<int> MissingForecasts(Sql& sql, int station_id, int calibration_version);

}  // namespace forewarn
