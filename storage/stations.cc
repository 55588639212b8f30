#include "storage/stations.h"

#include <google/protobuf/util/time_util.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "proto/rules.h"
#include "storage/message_table.h"
#include "storage/ranked_ids.h"
#include "storage/samples.h"
#include "storage/sql.h"

namespace forewarn {
namespace {

const MessageTable& SettingsTable() {
  static const MessageTable table(
      v1::Settings::descriptor(), "settings", {"station_id"},
      {"target_error", "planned_samples", "good_label", "max_escape", "max_overkill"});
  return table;
}

const MessageTable& MappingTable() {
  static const MessageTable table(v1::ColumnMapping::descriptor(), "column_mappings",
                                  {"station_id"}, {});
  return table;
}

template <typename... Values>
std::vector<StationRow> Select(Sql& sql, absl::string_view condition, const Values&... values) {
  const Sql::Rows rows = sql.Query(
      absl::StrCat("SELECT id, name, sample_count, stored_sample_count, nominal_value_count, "
                   "baseline_position, revision, create_time FROM stations WHERE ",
                   condition),
      values...);
  std::vector<StationRow> stations;
  while (rows->executeStep()) {
    StationRow& station = stations.emplace_back();
    station.id = rows->getColumn(0).getInt();
    station.name = rows->getColumn(1).getString();
    station.sample_count = rows->getColumn(2).getInt();
    station.stored_sample_count = rows->getColumn(3).getInt();
    station.nominal_value_count = rows->getColumn(4).getInt();
    station.baseline_position = rows->getColumn(5).getInt();
    station.revision = rows->getColumn(6).getInt();
    ReadTime(rows->getColumn(7), station.create_time);
  }
  return stations;
}

}  // namespace

StationRow InsertStation(Sql& sql, const std::string& name,
                         const std::vector<v1::Feature>& features, const v1::Settings& settings) {
  sql.Run("INSERT INTO stations (name, create_time) VALUES (?, ?)", name,
          TimeText(google::protobuf::util::TimeUtil::GetCurrentTime()));
  const int id = static_cast<int>(sql.connection().getLastInsertRowid());
  SaveFeatures(sql, id, features);
  SaveSettings(sql, id, settings);
  return *FindStation(sql, id);
}

absl::StatusOr<StationRow> FindStation(Sql& sql, const std::string& name) {
  std::vector<StationRow> found = Select(sql, "name = ?", name);
  if (found.empty()) return absl::NotFoundError("there is no station " + Quoted(name));
  return std::move(found.front());
}

std::optional<StationRow> FindStation(Sql& sql, int id) {
  std::vector<StationRow> found = Select(sql, "id = ? AND name IS NOT NULL", id);
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

std::vector<StationRow> ReadStations(Sql& sql, const std::string& after, int limit) {
  return Select(sql, "name > ? ORDER BY name LIMIT ?", after, limit);
}

std::vector<StationRow> ReadAllStations(Sql& sql) { return Select(sql, "name IS NOT NULL"); }

int CountStations(Sql& sql) { return sql.Number("SELECT count(name) FROM stations"); }

void SaveStation(Sql& sql, const StationRow& station) {
  sql.Run(
      "UPDATE stations SET sample_count = ?, stored_sample_count = ?, nominal_value_count = ?, "
      "baseline_position = ?, revision = ? WHERE id = ?",
      station.sample_count, station.stored_sample_count, station.nominal_value_count,
      station.baseline_position, station.revision, station.id);
}

std::vector<v1::Feature> ReadFeatures(Sql& sql, int station_id) {
  const Sql::Rows rows = sql.Query(
      "SELECT name, type = 'numeric', late FROM features WHERE station_id = ? ORDER BY position",
      station_id);
  std::vector<v1::Feature> features;
  while (rows->executeStep()) {
    v1::Feature& feature = features.emplace_back();
    feature.set_name(rows->getColumn(0).getString());
    feature.set_type(rows->getColumn(1).getInt() != 0 ? v1::FEATURE_TYPE_NUMERIC
                                                      : v1::FEATURE_TYPE_NOMINAL);
    feature.set_late(rows->getColumn(2).getInt() != 0);
  }
  return features;
}

void SaveFeatures(Sql& sql, int station_id, const std::vector<v1::Feature>& features) {
  sql.Run("DELETE FROM features WHERE station_id = ?", station_id);
  int position = 0;
  for (const v1::Feature& feature : features) {
    sql.Run("INSERT INTO features VALUES (?, ?, ?, ?, ?)", station_id, ++position, feature.name(),
            feature.type() == v1::FEATURE_TYPE_NUMERIC ? "numeric" : "nominal", feature.late());
  }
}

std::optional<v1::ColumnMapping> FindColumnMapping(Sql& sql, int station_id) {
  v1::ColumnMapping mapping;
  if (!MappingTable().Find(sql, {station_id}, mapping)) return std::nullopt;
  return mapping;
}

void SaveColumnMapping(Sql& sql, int station_id, const v1::ColumnMapping& mapping) {
  sql.Run("DELETE FROM column_mappings WHERE station_id = ?", station_id);
  MappingTable().Insert(sql, {station_id}, mapping);
}

v1::Settings ReadSettings(Sql& sql, int station_id) {
  v1::Settings settings;
  if (!SettingsTable().Find(sql, {station_id}, settings)) ThrowDamaged("a station's settings");
  return settings;
}

void SaveSettings(Sql& sql, int station_id, const v1::Settings& settings) {
  sql.Run("DELETE FROM settings WHERE station_id = ?", station_id);
  SettingsTable().Insert(sql, {station_id}, settings);
}

void HideStation(Sql& sql, int station_id) {
  sql.Run("UPDATE stations SET name = NULL WHERE id = ?", station_id);
}

bool PurgeHiddenStations(Sql& sql, int max_samples) {
  const int id = sql.Number("SELECT id FROM stations WHERE name IS NULL");
  if (id == 0) return false;
  const auto purge = [&](absl::string_view table, absl::string_view order, int limit) {
    return sql.Run(absl::StrCat("DELETE FROM ", table, " WHERE rowid IN (SELECT rowid FROM ", table,
                                " WHERE station_id = ? ORDER BY ", order, " LIMIT ?)"),
                   id, limit) > 0;
  };
  constexpr int kSamplesPerMeasurement = 50;
  MatchRowsToIndexes(sql, id, 0, max_samples);
  if (!purge("samples", "position", max_samples) &&
      !purge("sample_changes", "number", max_samples) &&
      !purge("verdicts", "number", max_samples) && !PurgeRankedIds(sql, id, max_samples) &&
      !purge("measurements", "sample_count", std::max(1, max_samples / kSamplesPerMeasurement))) {
    sql.Run("DELETE FROM stations WHERE id = ?", id);
  }
  return true;
}

}  // namespace forewarn
