#include "storage/checkpoints.h"

#include "absl/strings/str_cat.h"
#include "storage/message_table.h"
#include "storage/sql.h"

namespace forewarn {
namespace {

const MessageTable& Measurements() {
  static const MessageTable table(
      v1::Measurement::descriptor(), "measurements", {"station_id", "sample_count"}, {"part_count"},
      {{"learners",
        "learner_measurements",
        "learner_index",
        {"learner", "error", "bias", "variance"},
        {{"curve", "curve_points", "point_index", {"training_size", "error"}}}}});
  return table;
}

const MessageTable& Forecasts() {
  static const MessageTable table(
      v1::Checkpoint::descriptor(), "forecasts",
      {"station_id", "sample_count", "calibration_version"},
      {"verdict", "message", "best_learner", "best_error.predicted", "best_error.lower",
       "best_error.upper"},
      {{"learners",
        "learner_forecasts",
        "learner_index",
        {"learner", "bias_line.predicted", "bias_line.lower", "bias_line.upper",
         "final_error.predicted", "final_error.lower", "final_error.upper"}}});
  return table;
}

const MessageTable& Verdicts() {
  static const MessageTable table(
      v1::IssuedVerdict::descriptor(), "verdicts", {"station_id", "number"},
      {"time", "sample_count", "verdict", "message", "best_learner", "best_error.predicted",
       "best_error.lower", "best_error.upper", "revision", "calibration_version", "outdated"});
  return table;
}

std::vector<int> Sizes(const Sql::Rows& rows) {
  std::vector<int> sizes;
  while (rows->executeStep()) sizes.push_back(rows->getColumn(0).getInt());
  return sizes;
}

v1::Verdict VerdictBefore(Sql& sql, int station_id, int number) {
  v1::IssuedVerdict before;
  return Verdicts().Find(sql, {station_id, number - 1}, before) ? before.verdict()
                                                                : v1::VERDICT_TOO_EARLY;
}

void OutdateVerdictFrom(Sql& sql, int station_id, int sample_count) {
  sql.Run(
      "UPDATE verdicts SET outdated = 1 WHERE station_id = ? AND number = ? AND sample_count >= ?",
      station_id, LastVerdictNumber(sql, station_id), sample_count);
}

}  // namespace

int LastVerdictNumber(Sql& sql, int station_id) {
  return sql.Number("SELECT max(number) FROM verdicts WHERE station_id = ?", station_id);
}

void InsertMeasurement(Sql& sql, int station_id, const v1::Measurement& measurement) {
  Measurements().Insert(sql, {station_id, measurement.sample_count()}, measurement);
}

v1::Measurement ReadMeasurement(Sql& sql, int station_id, int sample_count) {
  v1::Measurement measurement;
  if (!Measurements().Find(sql, {station_id, sample_count}, measurement)) {
    ThrowDamaged("a measurement");
  }
  return measurement;
}

std::vector<int> MeasuredSizes(Sql& sql, int station_id) {
  return Sizes(sql.Query("SELECT sample_count FROM measurements WHERE station_id = ? ORDER BY 1",
                         station_id));
}

void DeleteMeasurement(Sql& sql, int station_id, int sample_count) {
  sql.Run("DELETE FROM measurements WHERE station_id = ? AND sample_count = ?", station_id,
          sample_count);
}

void SaveForecast(Sql& sql, int station_id, int calibration_version,
                  const v1::Checkpoint& checkpoint) {
  sql.Run("DELETE FROM forecasts WHERE station_id = ? AND sample_count = ?", station_id,
          checkpoint.sample_count());
  Forecasts().Insert(sql, {station_id, checkpoint.sample_count(), calibration_version}, checkpoint);
}

std::optional<v1::Checkpoint> FindForecast(Sql& sql, int station_id, int calibration_version,
                                           int sample_count) {
  v1::Checkpoint checkpoint;
  if (!Forecasts().Find(sql, {station_id, sample_count, calibration_version}, checkpoint)) {
    return std::nullopt;
  }
  return checkpoint;
}

std::vector<int> ForecastSizes(Sql& sql, int station_id, int calibration_version) {
  return Sizes(sql.Query(
      "SELECT sample_count FROM forecasts WHERE station_id = ? AND calibration_version = ? "
      "ORDER BY 1",
      station_id, calibration_version));
}

void DeleteCheckpointsFrom(Sql& sql, int station_id, int sample_count) {
  sql.Run("DELETE FROM measurements WHERE station_id = ? AND sample_count >= ?", station_id,
          sample_count);
  OutdateVerdictFrom(sql, station_id, sample_count);
}

void DeleteForecasts(Sql& sql, int station_id) {
  sql.Run("DELETE FROM forecasts WHERE station_id = ?", station_id);
  OutdateVerdictFrom(sql, station_id, 1);
}

void AppendVerdict(Sql& sql, int station_id, const v1::IssuedVerdict& verdict) {
  const int number = LastVerdictNumber(sql, station_id) + 1;
  Verdicts().Insert(sql, {station_id, number}, verdict);
  if (verdict.verdict() != VerdictBefore(sql, station_id, number)) {
    sql.Run("INSERT INTO verdict_changes (station_id, verdict_number) VALUES (?, ?)", station_id,
            number);
  }
}

int LastVerdictChange(Sql& sql) {
  return sql.Number("SELECT seq FROM sqlite_sequence WHERE name = 'verdict_changes'");
}

void ScanVerdictChanges(Sql& sql, int station_id, int after,
                        absl::FunctionRef<bool(int number, v1::VerdictChange&)> visit) {
  const Sql::Rows rows = sql.Query(
      absl::StrCat("SELECT number, name, station_id, verdict_number FROM verdict_changes "
                   "CROSS JOIN stations ON id = station_id WHERE name IS NOT NULL AND ",
                   station_id == 0 ? "0 = ?" : "station_id = ?", " AND number > ? ORDER BY number"),
      station_id, after);
  while (rows->executeStep()) {
    const int id = rows->getColumn(2).getInt();
    const int verdict_number = rows->getColumn(3).getInt();
    v1::VerdictChange change;
    change.set_station(rows->getColumn(1).getString());
    if (!Verdicts().Find(sql, {id, verdict_number}, *change.mutable_issued())) {
      ThrowDamaged("a verdict");
    }
    change.set_previous_verdict(VerdictBefore(sql, id, verdict_number));
    if (!visit(rows->getColumn(0).getInt(), change)) return;
  }
}

std::optional<v1::IssuedVerdict> FindLastVerdict(Sql& sql, int station_id) {
  v1::IssuedVerdict verdict;
  if (!Verdicts().Find(sql, {station_id, LastVerdictNumber(sql, station_id)}, verdict)) {
    return std::nullopt;
  }
  return verdict;
}

void ScanVerdicts(Sql& sql, int station_id, int after,
                  absl::FunctionRef<bool(int number, v1::IssuedVerdict&)> visit) {
  v1::IssuedVerdict verdict;
  int number = after + 1;
  while (Verdicts().Find(sql, {station_id, number}, verdict) && visit(number, verdict)) ++number;
}

}  // namespace forewarn
