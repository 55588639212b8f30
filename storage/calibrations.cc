#include "storage/calibrations.h"

#include <google/protobuf/util/time_util.h>

#include "absl/strings/str_cat.h"
#include "storage/message_table.h"
#include "storage/sql.h"

namespace forewarn {
namespace {

const MessageTable& Calibrations() {
  static const MessageTable table(
      v1::StoredCalibration::descriptor(), "calibrations", {"version"},
      {"active", "create_time", "calibration.protocol"},
      {{"calibration.regressions",
        "regressions",
        "regression_index",
        {"quantity", "learner", "sample_count", "horizon", "r_squared"},
        {{"terms", "regression_terms", "term_index", {"name", "coefficient"}}}},
       {"calibration.curves",
        "reference_curves",
        "curve_index",
        {"data_set", "learner"},
        {{"points", "reference_points", "point_index", {"training_size", "error"}}}}});
  return table;
}

absl::Status NoSuchCalibration(int version) {
  return absl::NotFoundError(absl::StrCat("there is no calibration ", version));
}

}  // namespace

int InsertCalibration(Sql& sql, const v1::Calibration& calibration) {
  const int version = sql.Number("SELECT max(version) FROM calibrations") + 1;
  v1::StoredCalibration stored;
  *stored.mutable_calibration() = calibration;
  stored.mutable_calibration()->set_version(version);
  *stored.mutable_create_time() = google::protobuf::util::TimeUtil::GetCurrentTime();
  Calibrations().Insert(sql, {version}, std::move(stored));
  return version;
}

absl::StatusOr<v1::StoredCalibration> FindCalibration(Sql& sql, int version) {
  v1::StoredCalibration stored;
  if (!Calibrations().Find(sql, {version}, stored)) return NoSuchCalibration(version);
  return stored;
}

absl::StatusOr<v1::StoredCalibration> FindCalibrationSummary(Sql& sql, int version) {
  v1::StoredCalibration stored;
  if (!Calibrations().FindWithoutChildren(sql, {version}, stored)) {
    return NoSuchCalibration(version);
  }
  return stored;
}

int ActiveCalibrationVersion(Sql& sql) {
  return sql.Number("SELECT version FROM calibrations WHERE active");
}

void SetActiveCalibration(Sql& sql, int version) {
  sql.Run("UPDATE calibrations SET active = (version = ?)", version);
}

}  // namespace forewarn
