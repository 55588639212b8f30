#include "server/stations/checkpoints/calibration_cache.h"

#include "common/status_macros.h"
#include "server/calibration/calibrate.h"
#include "storage/calibrations.h"
#include "storage/checkpoints.h"
#include "storage/database.h"
#include "storage/stations.h"

namespace forewarn {

absl::Status CalibrationCache::Seed(Database& database) {
  return database.Write([&](Sql& sql) {
    const v1::Calibration& shipped = ShippedCalibration();
    const auto active = FindCalibrationSummary(sql, ActiveCalibrationVersion(sql));
    if (active.ok() && active->calibration().protocol() == shipped.protocol()) {
      return absl::OkStatus();
    }
    for (const StationRow& station : ReadAllStations(sql)) {
      DeleteCheckpointsFrom(sql, station.id, 1);
    }
    auto calibration = std::make_shared<v1::Calibration>(shipped);
    const MutexLock lock(mutex_);
    if (database.path().empty()) {
      v1::Calibration summary;
      summary.set_protocol(shipped.protocol());
      *summary.mutable_data_sets() = shipped.data_sets();
      *summary.mutable_accuracy() = shipped.accuracy();
      calibration->set_version(InsertCalibration(sql, summary));
      unstored_ = calibration;
    } else {
      calibration->set_version(InsertCalibration(sql, shipped));
    }
    SetActiveCalibration(sql, calibration->version());
    last_used_ = calibration;
    return absl::OkStatus();
  });
}

absl::StatusOr<std::shared_ptr<const v1::Calibration>> CalibrationCache::Get(Sql& sql,
                                                                             int version) {
  const MutexLock lock(mutex_);
  if (unstored_ != nullptr && unstored_->version() == version) return unstored_;
  if (last_used_ == nullptr || last_used_->version() != version) {
    FOREWARN_ASSIGN_OR_RETURN(v1::StoredCalibration stored, FindCalibration(sql, version));
    last_used_ = std::make_shared<v1::Calibration>(std::move(*stored.mutable_calibration()));
  }
  return last_used_;
}

}  // namespace forewarn
