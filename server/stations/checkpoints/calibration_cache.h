#pragma once

#include <memory>
#include <mutex>

#include "absl/status/statusor.h"
#include "forewarn/v1/calibration.pb.h"

namespace forewarn {

class Database;
class Sql;

// Gives calibrations in full, and keeps the last one, which takes long to read. Thread-safe once
// it is seeded.
class CalibrationCache {
 public:
  // Makes the shipped calibration the active one, unless one of this program's protocol is.
  // Measurements made under another protocol are deleted.
  absl::Status Seed(Database& database);

  // Fails with NOT_FOUND.
  absl::StatusOr<std::shared_ptr<const v1::Calibration>> Get(Sql& sql, int version);

 private:
  std::mutex mutex_;  // Guards what follows.
  std::shared_ptr<const v1::Calibration> last_used_;
  // A database in memory holds only the shipped calibration's summary, to start quickly.
  std::shared_ptr<const v1::Calibration> unstored_;
};

}  // namespace forewarn
