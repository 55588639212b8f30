#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "common/mutex.h"
#include "forewarn/v1/calibration.pb.h"

namespace forewarn {

class Database;
class Sql;

// Reads whole calibrations from the database. That is slow, so the last one is cached. Thread-safe.
class CalibrationCache {
 public:
  // Stores this release's calibration, the first time. It becomes the active one, unless that is a
  // plant's own and needs no refit. Measurements made under another protocol are deleted.
  absl::Status Seed(Database& database);

  // Fails with NOT_FOUND.
  absl::StatusOr<std::shared_ptr<const v1::Calibration>> Get(Sql& sql, int version);

 private:
  // Gives its version.
  int StoreShipped(Sql& sql, bool in_memory);

  Mutex mutex_;
  std::shared_ptr<const v1::Calibration> last_used_ ABSL_GUARDED_BY(mutex_);
  // A database in memory holds only the shipped calibration's summary, to start quickly.
  std::shared_ptr<const v1::Calibration> unstored_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forewarn
