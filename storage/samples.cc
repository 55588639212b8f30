#include "storage/samples.h"

#include <algorithm>
#include <map>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "proto/rules.h"
#include "storage/sample_row.h"
#include "storage/sql.h"

namespace forewarn {
namespace {

// `k` finds the rows, and `s` reads them. SQLite would otherwise take the key from the index, and
// damage to the row's own copy would show in some queries and not in others.
#define SELECT_SAMPLES_WHERE         \
  "SELECT " FOREWARN_SAMPLE_COLUMNS( \
      "s.") ", s.rowid FROM samples k CROSS JOIN samples s ON s.rowid = k.rowid WHERE "

// The position or the ID that an index holds for row ?2 of station ?1. The first search is quick,
// and finds it unless this very column is damaged.
#define INDEXED(column, index)                                                          \
  "coalesce((SELECT " column " FROM samples INDEXED BY " index                          \
  " WHERE station_id = ?1 AND rowid = ?2 AND " column " = (SELECT " column              \
  " FROM samples WHERE rowid = ?2)), (SELECT " column " FROM samples INDEXED BY " index \
  " WHERE station_id = ?1 AND rowid = ?2))"
#define INDEXED_POSITION INDEXED("position", "sqlite_autoindex_samples_1")
#define INDEXED_ID INDEXED("id", "sqlite_autoindex_samples_2")

int64_t RowidOf(const SQLite::Statement& statement) {
  return statement.getColumn(SampleRow::kColumnCount).getInt64();
}

// Nothing in a damaged row can be trusted, so the indexes name it, and the history tells whether it
// is retracted.
v1::StoredSample ReadSample(Sql& sql, int station_id, const SQLite::Statement& statement) {
  if (auto stored = DecodeIfSound(SampleRow::Of(statement))) return *std::move(stored);
  const Sql::Rows keys =
      sql.Query("SELECT " INDEXED_POSITION ", " INDEXED_ID, station_id, RowidOf(statement));
  keys->executeStep();
  const std::string id = keys->getColumn(1).getString();
  return DamagedSample(keys->getColumn(0).getInt(), id,
                       sql.Number("SELECT new_retracted FROM sample_changes WHERE station_id = ? "
                                  "AND id = ? ORDER BY number DESC",
                                  station_id, id) != 0);
}

}  // namespace

void InsertSample(Sql& sql, int station_id, int position, const v1::Sample& sample) {
  WriteSampleRow(sql, /*replace=*/false, station_id, position, /*retracted=*/false, sample);
}

std::optional<v1::StoredSample> FindSample(Sql& sql, int station_id, const std::string& id) {
  const Sql::Rows row =
      sql.Query(SELECT_SAMPLES_WHERE "k.station_id = ? AND k.id = ?", station_id, id);
  if (!row->executeStep()) return std::nullopt;
  return ReadSample(sql, station_id, *row);
}

std::optional<v1::StoredSample> FindSampleAt(Sql& sql, int station_id, int position) {
  const Sql::Rows row =
      sql.Query(SELECT_SAMPLES_WHERE "k.station_id = ? AND k.position = ?", station_id, position);
  if (!row->executeStep()) return std::nullopt;
  return ReadSample(sql, station_id, *row);
}

absl::StatusOr<v1::StoredSample> RequireSample(Sql& sql, const StationRow& station,
                                               const std::string& id) {
  std::optional<v1::StoredSample> sample = FindSample(sql, station.id, id);
  if (sample) return *std::move(sample);
  return absl::NotFoundError(
      absl::StrCat("station ", Quoted(station.name), " has no sample ", Quoted(id)));
}

void ScanSamples(Sql& sql, int station_id, int first_position,
                 absl::FunctionRef<bool(v1::StoredSample&)> visit) {
  const Sql::Rows rows =
      sql.Query(SELECT_SAMPLES_WHERE "k.station_id = ? AND k.position >= ? ORDER BY k.position",
                station_id, first_position);
  while (rows->executeStep()) {
    v1::StoredSample sample = ReadSample(sql, station_id, *rows);
    if (sample.damaged() && !sample.retracted()) throw DataLoss(DamageOf(sample.sample().id()));
    if (!visit(sample)) return;
  }
}

std::string DamageOf(const std::string& sample_id) {
  return absl::StrCat("sample ", Quoted(sample_id),
                      " is damaged in the server's database; retract it, or replace it with a "
                      "correction");
}

void MatchRowsToIndexes(Sql& sql, int station_id, int first_position, int count) {
  std::vector<int64_t> damaged;
  for (const Sql::Rows rows = sql.Query(
           SELECT_SAMPLES_WHERE "k.station_id = ? AND k.position >= ? ORDER BY k.position LIMIT ?",
           station_id, first_position, count);
       rows->executeStep();) {
    if (!SampleRow::Of(*rows).IsSound()) damaged.push_back(RowidOf(*rows));
  }
  if (damaged.empty()) return;
  // With this, SQLite lets pass that the damaged values have no index entries to remove.
  sql.connection().exec("PRAGMA writable_schema = ON");
  const absl::Cleanup strict = [&] { sql.connection().tryExec("PRAGMA writable_schema = OFF"); };
  for (const int64_t rowid : damaged) {
    // A damaged key may equal another row's, whose entry SQLite then removes in its place.
    std::vector<int64_t> namesakes;
    for (const Sql::Rows rows = sql.Query(
             "SELECT o.rowid FROM samples s CROSS JOIN samples o USING (station_id, position) "
             "WHERE s.rowid = ?1 UNION "
             "SELECT o.rowid FROM samples s CROSS JOIN samples o USING (station_id, id) "
             "WHERE s.rowid = ?1",
             rowid);
         rows->executeStep();) {
      namesakes.push_back(rows->getColumn(0).getInt64());
    }
    sql.Run("UPDATE samples SET station_id = ?1, position = " INDEXED_POSITION ", id = " INDEXED_ID
            ", retracted = EXISTS (SELECT 1 FROM samples INDEXED BY retracted_samples "
            "WHERE retracted AND station_id = ?1 AND rowid = ?2), "
            "origin = max(origin, 1) * EXISTS (SELECT 1 FROM samples INDEXED BY picked_samples "
            "WHERE origin AND station_id = ?1 AND rowid = ?2) WHERE rowid = ?2",
            station_id, rowid);
    for (const int64_t other : namesakes) {
      sql.Run("UPDATE samples SET position = position, id = id WHERE rowid = ?", other);
    }
  }
}

void AddChecksums(Sql& sql) {
  std::map<int64_t, Columns> columns;
  for (const char* table : {"samples", "sample_changes"}) {
    const Sql::Rows rows = sql.Query(
        absl::StrCat("SELECT " FOREWARN_SAMPLE_COLUMNS("") ", rowid FROM ", table, " NOT INDEXED"));
    // One statement for all rows would keep a copy of the table in memory, to undo it.
    const std::string update = absl::StrCat("UPDATE ", table, " SET checksum = ? WHERE rowid = ?");
    while (rows->executeStep()) {
      const SampleRow row = SampleRow::Of(*rows);
      const auto [entry, added] = columns.try_emplace(row.station_id);
      if (added) entry->second = Columns::Of(ReadFeatures(sql, static_cast<int>(row.station_id)));
      const std::optional<v1::StoredSample> stored = row.Decode();
      if (stored && CheckSample(entry->second, stored->sample()).ok()) {
        sql.Run(update, row.ComputeChecksum(), RowidOf(*rows));
      }
    }
  }
}

int CountUsedBefore(Sql& sql, const StationRow& station, int position) {
  return std::max(0, position - station.baseline_position) -
         sql.Number(
             "SELECT count(*) FROM samples INDEXED BY retracted_samples "
             "WHERE retracted AND station_id = ? AND position >= ? AND position < ?",
             station.id, station.baseline_position, position);
}

int CountPickedSamples(Sql& sql, int station_id) {
  return sql.Number(
      "SELECT count(*) FROM samples INDEXED BY picked_samples WHERE origin AND station_id = ?",
      station_id);
}

void ReplaceSample(Sql& sql, int station_id, const v1::StoredSample& stored) {
  WriteSampleRow(sql, /*replace=*/true, station_id, stored.position(), stored.retracted(),
                 stored.sample());
}

void ReshapeSamples(Sql& sql, int station_id, absl::FunctionRef<void(v1::Sample&)> reshape) {
  for (const char* table : {"samples", "sample_changes"}) {
    const std::string update = absl::StrCat(
        "UPDATE ", table, " SET numbers = ?, categories = ?, checksum = ? WHERE rowid = ?");
    // The updates change no index, so they cannot disturb the scan.
    const Sql::Rows rows =
        sql.Query(absl::StrCat("SELECT " FOREWARN_SAMPLE_COLUMNS("") ", rowid FROM ", table,
                               " WHERE station_id = ?"),
                  station_id);
    while (rows->executeStep()) {
      SampleRow row = SampleRow::Of(*rows);
      std::optional<v1::StoredSample> stored = DecodeIfSound(row);
      if (!stored || stored->damaged()) continue;
      reshape(*stored->mutable_sample());
      const std::string categories = StoredCategories(stored->sample());
      row.numbers = StoredNumbers(stored->sample());
      row.categories = categories;
      sql.Run(update, Blob{{row.numbers.data(), row.numbers.size()}}, categories,
              row.ComputeChecksum(), RowidOf(*rows));
    }
  }
}

std::vector<std::string> ReadLabels(Sql& sql, int station_id) {
  const Sql::Rows rows =
      sql.Query("SELECT label FROM labels WHERE station_id = ? AND sample_count > 0 ORDER BY rowid",
                station_id);
  std::vector<std::string> labels;
  while (rows->executeStep()) labels.push_back(rows->getColumn(0).getString());
  return labels;
}

void AddToLabelCount(Sql& sql, int station_id, const std::string& label, int change) {
  sql.Run(
      "INSERT INTO labels VALUES (?, ?, ?) "
      "ON CONFLICT DO UPDATE SET sample_count = sample_count + excluded.sample_count",
      station_id, label, change);
}

bool HasNominalValue(Sql& sql, int station_id, int index, const std::string& value) {
  return sql.Number(
             "SELECT 1 FROM nominal_values WHERE station_id = ? AND category_index = ? AND value = "
             "?",
             station_id, index, value) != 0;
}

void InsertNominalValue(Sql& sql, int station_id, int index, const std::string& value) {
  sql.Run("INSERT INTO nominal_values VALUES (?, ?, ?)", station_id, index, value);
}

}  // namespace forewarn
