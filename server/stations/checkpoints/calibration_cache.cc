#include "server/stations/checkpoints/calibration_cache.h"

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "server/calibration/calibrate.h"
#include "server/forecast/error_model.h"
#include "server/measure/measure.h"
#include "server/stations/log.h"
#include "storage/calibrations.h"
#include "storage/checkpoints.h"
#include "storage/database.h"
#include "storage/stations.h"

namespace forewarn {
namespace {

// 0 if this release's calibration has not been stored.
int FindShippedVersion(Sql& sql) {
  for (int version = 1;; ++version) {
    const auto stored = FindCalibrationSummary(sql, version);
    if (!stored.ok()) return 0;
    if (stored->calibration().shipped_id() == ShippedCalibration().shipped_id() &&
        CheckApplicable(stored->calibration()).ok()) {
      return version;
    }
  }
}

}  // namespace

absl::Status CalibrationCache::Seed(Database& database) {
  return database.Write([&](Sql& sql) {
    const v1::Calibration active = FindCalibrationSummary(sql, ActiveCalibrationVersion(sql))
                                       .value_or(v1::StoredCalibration())
                                       .calibration();
    const bool applicable = CheckApplicable(active).ok();
    int shipped = FindShippedVersion(sql);
    const bool is_new = shipped == 0;
    if (is_new) shipped = StoreShipped(sql, database.path().empty());
    if (applicable && (!is_new || active.shipped_id().empty())) return absl::OkStatus();

    if (active.version() > 0 && !applicable) {
      LogWarning(absl::StrCat("calibration ", active.version(), " needs a refit, so forecasts now ",
                              "use the shipped calibration ", shipped));
    }
    SetActiveCalibration(sql, shipped);
    if (active.protocol() == kProtocol) return absl::OkStatus();
    for (const StationRow& station : ReadAllStations(sql)) {
      DeleteCheckpointsFrom(sql, station.id, 1);
    }
    return absl::OkStatus();
  });
}

int CalibrationCache::StoreShipped(Sql& sql, bool in_memory) {
  auto calibration = std::make_shared<v1::Calibration>(ShippedCalibration());
  const MutexLock lock(mutex_);
  if (in_memory) {
    v1::Calibration summary = *calibration;
    summary.clear_regressions();
    summary.clear_curves();
    calibration->set_version(InsertCalibration(sql, summary));
    unstored_ = calibration;
  } else {
    calibration->set_version(InsertCalibration(sql, *calibration));
  }
  last_used_ = calibration;
  return calibration->version();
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
