#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "forewarn/v1/column_mapping.pb.h"
#include "forewarn/v1/sample.pb.h"
#include "forewarn/v1/settings.pb.h"

namespace forewarn {

class Sql;

// A station's row. The fields are explained in v1::Station.
struct StationRow {
  // Never used again, even if the name is.
  int id = 0;
  std::string name;
  int sample_count = 0;
  int stored_sample_count = 0;
  int nominal_value_count = 0;
  int baseline_position = 1;
  int revision = 1;
  google::protobuf::Timestamp create_time;
};

StationRow InsertStation(Sql& sql, const std::string& name,
                         const std::vector<v1::Feature>& features, const v1::Settings& settings);

// Fails with NOT_FOUND.
absl::StatusOr<StationRow> FindStation(Sql& sql, const std::string& name);
std::optional<StationRow> FindStation(Sql& sql, int id);

// Those whose names come after `after`, by name.
std::vector<StationRow> ReadStations(Sql& sql, const std::string& after, int limit);
std::vector<StationRow> ReadAllStations(Sql& sql);
int CountStations(Sql& sql);

// Stores the counts, the baseline and the revision.
void SaveStation(Sql& sql, const StationRow& station);

std::vector<v1::Feature> ReadFeatures(Sql& sql, int station_id);
void SaveFeatures(Sql& sql, int station_id, const std::vector<v1::Feature>& features);
std::optional<v1::ColumnMapping> FindColumnMapping(Sql& sql, int station_id);
void SaveColumnMapping(Sql& sql, int station_id, const v1::ColumnMapping& mapping);
v1::Settings ReadSettings(Sql& sql, int station_id);
void SaveSettings(Sql& sql, int station_id, const v1::Settings& settings);

// Deleting takes two steps, so that a large station holds up no other's writes. Once hidden it is
// gone for callers. Each purge then removes so many samples, or other rows of about that size, and
// gives false if none was left.
void HideStation(Sql& sql, int station_id);
bool PurgeHiddenStations(Sql& sql, int max_samples);

}  // namespace forewarn
