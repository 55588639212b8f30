#include "storage/samples.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "proto/rules.h"
#include "storage/sql.h"

namespace forewarn {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are stored as in memory");

// The columns that `samples` and `sample_changes` share, and their parameters.
#define SAMPLE_COLUMNS \
  "position, id, retracted, label, part, operator, lot, time, numbers, categories, origin"
#define SAMPLE_MARKS "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?"
constexpr int kSampleColumnCount = 11;

constexpr char kReplaceSample[] =
    "REPLACE INTO samples (station_id, " SAMPLE_COLUMNS ") VALUES (?, " SAMPLE_MARKS ")";

Blob StoredNumbers(const v1::Sample& sample) {
  return {{reinterpret_cast<const char*>(sample.numbers().data()),
           sample.numbers_size() * sizeof(double)}};
}

std::string StoredCategories(const v1::Sample& sample) {
  return sample.categories().empty() ? "[]" : nlohmann::json(sample.categories()).dump();
}

// Runs a statement whose parameters are the station, SAMPLE_COLUMNS and then `more`.
template <typename... Values>
void WriteSample(Sql& sql, absl::string_view text, int station_id, int position, bool retracted,
                 const v1::Sample& sample, const Values&... more) {
  const Blob numbers = StoredNumbers(sample);
  const std::string categories = StoredCategories(sample);
  const auto run = [&](const auto& time) {
    sql.Run(text, station_id, position, sample.id(), retracted, sample.label(), sample.part(),
            sample.operator_(), sample.lot(), time, numbers, categories, int{sample.origin()},
            more...);
  };
  if (sample.has_time()) {
    run(TimeText(sample.time()));
  } else {
    run(static_cast<const char*>(nullptr));
  }
}

v1::StoredSample ReadSample(SQLite::Statement& row) {
  v1::StoredSample stored;
  v1::Sample& sample = *stored.mutable_sample();
  stored.set_position(row.getColumn(0).getInt());
  sample.set_id(row.getColumn(1).getString());
  stored.set_retracted(row.getColumn(2).getInt() != 0);
  sample.set_label(row.getColumn(3).getString());
  sample.set_part(row.getColumn(4).getString());
  sample.set_operator_(row.getColumn(5).getString());
  sample.set_lot(row.getColumn(6).getString());
  if (!row.isColumnNull(7)) ReadTime(row.getColumn(7), *sample.mutable_time());

  const SQLite::Column numbers = row.getColumn(8);
  if (const void* bytes = numbers.getBlob();
      numbers.getBytes() >= static_cast<int>(sizeof(double))) {
    sample.mutable_numbers()->Resize(numbers.getBytes() / static_cast<int>(sizeof(double)), 0);
    std::memcpy(sample.mutable_numbers()->mutable_data(), bytes,
                sample.numbers_size() * sizeof(double));
  }
  if (const std::string text = row.getColumn(9).getString(); text != "[]") {
    for (nlohmann::json& value : nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false)) {
      if (!value.is_string()) ThrowDamaged("a sample's categories");
      sample.add_categories(std::move(value.get_ref<std::string&>()));
    }
  }
  sample.set_origin(static_cast<v1::Origin>(row.getColumn(10).getInt()));
  return stored;
}

}  // namespace

void InsertSample(Sql& sql, int station_id, int position, const v1::Sample& sample) {
  WriteSample(sql,
              "INSERT INTO samples (station_id, " SAMPLE_COLUMNS ") VALUES (?, " SAMPLE_MARKS ")",
              station_id, position, /*retracted=*/false, sample);
}

std::optional<v1::StoredSample> FindSample(Sql& sql, int station_id, const std::string& id) {
  const Sql::Rows row = sql.Query(
      "SELECT " SAMPLE_COLUMNS " FROM samples WHERE station_id = ? AND id = ?", station_id, id);
  if (!row->executeStep()) return std::nullopt;
  return ReadSample(*row);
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
      sql.Query("SELECT " SAMPLE_COLUMNS
                " FROM samples WHERE station_id = ? AND position >= ? ORDER BY position",
                station_id, first_position);
  while (rows->executeStep()) {
    v1::StoredSample sample = ReadSample(*rows);
    if (!visit(sample)) return;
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

void ChangeSample(Sql& sql, int station_id, const v1::SampleChange& change,
                  const v1::Sample& content) {
  const v1::StoredSample& before = change.before();
  WriteSample(sql,
              "INSERT INTO sample_changes (station_id, " SAMPLE_COLUMNS
              ", new_label, new_retracted, revision, author, reason, change_time, "
              "stored_sample_count) VALUES (?, " SAMPLE_MARKS ", ?, ?, ?, ?, ?, ?, ?)",
              station_id, before.position(), before.retracted(), before.sample(), change.label(),
              change.retracted(), change.revision(), change.author(), change.reason(),
              TimeText(change.time()), change.stored_sample_count());
  WriteSample(sql, kReplaceSample, station_id, before.position(), change.retracted(), content);
}

void ReplaceSample(Sql& sql, int station_id, const v1::StoredSample& stored) {
  WriteSample(sql, kReplaceSample, station_id, stored.position(), stored.retracted(),
              stored.sample());
}

void ReshapeSamples(Sql& sql, int station_id, absl::FunctionRef<void(v1::Sample&)> reshape) {
  for (const char* table : {"samples", "sample_changes"}) {
    const std::string update =
        absl::StrCat("UPDATE ", table, " SET numbers = ?, categories = ? WHERE rowid = ?");
    // The updates change no index, so they cannot disturb the scan.
    const Sql::Rows rows = sql.Query(
        absl::StrCat("SELECT " SAMPLE_COLUMNS ", rowid FROM ", table, " WHERE station_id = ?"),
        station_id);
    while (rows->executeStep()) {
      v1::Sample sample = std::move(*ReadSample(*rows).mutable_sample());
      reshape(sample);
      sql.Run(update, StoredNumbers(sample), StoredCategories(sample),
              rows->getColumn(kSampleColumnCount).getInt64());
    }
  }
}

void ScanSampleChanges(Sql& sql, int station_id, const std::string& sample_id, int after,
                       absl::FunctionRef<bool(int number, v1::SampleChange&)> visit) {
  const Sql::Rows rows = sql.Query(
      absl::StrCat("SELECT " SAMPLE_COLUMNS ", new_label, new_retracted, revision, author, reason, "
                   "change_time, stored_sample_count, number FROM sample_changes "
                   "WHERE station_id = ? AND ",
                   sample_id.empty() ? "'' = ?" : "id = ?", " AND number > ? ORDER BY number"),
      station_id, sample_id, after);
  while (rows->executeStep()) {
    int index = kSampleColumnCount;
    v1::SampleChange change;
    *change.mutable_before() = ReadSample(*rows);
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

int LastSampleChange(Sql& sql, int station_id) {
  return sql.Number("SELECT max(number) FROM sample_changes WHERE station_id = ?", station_id);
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
