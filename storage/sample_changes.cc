#include "storage/sample_changes.h"

#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "storage/sample_row.h"
#include "storage/samples.h"
#include "storage/sql.h"

namespace forewarn {

void ChangeSample(Sql& sql, int station_id, const v1::SampleChange& change,
                  const v1::Sample& content) {
  const v1::StoredSample& before = change.before();
  if (before.damaged()) MatchRowsToIndexes(sql, station_id, before.position(), 1);
  // The row is copied as it is, so the history keeps what is left of a damaged one.
  sql.Run("INSERT INTO sample_changes (" FOREWARN_SAMPLE_COLUMNS("")
          ", new_label, new_retracted, revision, author, reason, change_time, stored_sample_count, "
 "new_origin) "
          "SELECT " FOREWARN_SAMPLE_COLUMNS("") ", ?, ?, ?, ?, ?, ?, ?, ? FROM samples "
          "WHERE station_id = ? AND position = ?",
          change.label(), change.retracted(), change.revision(), change.author(), change.reason(),
          TimeText(change.time()), change.stored_sample_count(), int{StoredOrigin(content)}, station_id, before.position());
  WriteSampleRow(sql, /*replace=*/true, station_id, before.position(), change.retracted(), content);
}

void ScanSampleChanges(Sql& sql, int station_id, const std::string& sample_id, int after,
                       absl::FunctionRef<bool(int number, v1::SampleChange&)> visit) {
  const Sql::Rows rows = sql.Query(
      absl::StrCat("SELECT " FOREWARN_SAMPLE_COLUMNS(
                       "") ", new_label, new_retracted, revision, author, reason, "
                           "change_time, stored_sample_count, number FROM sample_changes WHERE "
                           "station_id = ? AND ",
                   sample_id.empty() ? "'' = ?" : "id = ?", " AND number > ? ORDER BY number"),
      station_id, sample_id, after);
  while (rows->executeStep()) {
    const SampleRow row = SampleRow::Of(*rows);
    std::optional<v1::StoredSample> before = DecodeIfSound(row);
    v1::SampleChange change;
    *change.mutable_before() = before ? *std::move(before)
                                      : DamagedSample(static_cast<int>(row.position),
                                                      std::string(row.id), row.retracted != 0);
    int index = SampleRow::kColumnCount;
    change.set_label(rows->getColumn(index++).getString());
    change.set_retracted(rows->getColumn(index++).getInt() != 0);
    change.set_revision(rows->getColumn(index++).getInt());
    change.set_author(rows->getColumn(index++).getString());
    change.set_reason(rows->getColumn(index++).getString());
    ReadTime(rows->getColumn(index++), *change.mutable_time());
    change.set_stored_sample_count(rows->getColumn(index++).getInt());
    if (!visit(rows->getColumn(index).getInt(), change)) return;
  }
}

std::vector<LabelHistory> ReadLabelHistories(Sql& sql, int station_id, int first_position,
                                             int end_position, int last_change) {
  const Sql::Rows rows = sql.Query(
      "SELECT position, id, label, iif(new_retracted OR new_origin, '', new_label), "
      "stored_sample_count, origin "
      "FROM sample_changes WHERE station_id = ? AND position >= ? AND position < ? AND number <= ? "
      "AND (label != new_label OR retracted != new_retracted OR origin != new_origin) "
      "ORDER BY position, number",
      station_id, first_position, end_position, last_change);
  std::vector<LabelHistory> histories;
  while (rows->executeStep()) {
    const int position = rows->getColumn(0).getInt();
    if (histories.empty() || histories.back().position != position) {
      histories.push_back({position, rows->getColumn(1).getString(), rows->getColumn(2).getString(),
                           static_cast<v1::Origin>(rows->getColumn(5).getInt()), "", 0});
    }
    histories.back().last_label = rows->getColumn(3).getString();
    histories.back().stored_sample_count = rows->getColumn(4).getInt();
  }
  return histories;
}

int LastSampleChange(Sql& sql, int station_id) {
  return sql.Number("SELECT max(number) FROM sample_changes WHERE station_id = ?", station_id);
}

}  // namespace forewarn
