#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "forewarn/v1/ingest.pb.h"
#include "storage/sql.h"

// The columns that `samples` and `sample_changes` share, in the order of SampleRow.
#define FOREWARN_SAMPLE_COLUMNS(table)                                                           \
  table "station_id, " table "position, " table "id, " table "retracted, " table "label, " table \
        "part, " table "operator, " table "lot, " table "time, " table "numbers, " table         \
        "categories, " table "origin, " table "checksum"

namespace forewarn {

// A sample as its bytes are stored. It points into the statement or the sample that it came from.
struct SampleRow {
  static constexpr int kColumnCount = 13;

  // From a statement that begins with FOREWARN_SAMPLE_COLUMNS.
  static SampleRow Of(const SQLite::Statement& statement);

  // XXH3 of all the other fields. Stored files depend on it, so it must never change.
  int64_t ComputeChecksum() const;
  bool IsSound() const { return checksum == ComputeChecksum(); }

  // Nothing if this code cannot have written the row. It does not look at the checksum.
  std::optional<v1::StoredSample> Decode() const;

  int64_t station_id = 0;
  int64_t position = 0;
  std::string_view id;
  int64_t retracted = 0;
  std::string_view label;
  std::string_view part;
  std::string_view operator_name;
  std::string_view lot;
  // Empty for NULL.
  std::string_view time;
  std::string_view numbers;
  std::string_view categories;
  int64_t origin = 0;
  int64_t checksum = 0;
};

std::string_view StoredNumbers(const v1::Sample& sample);
std::string StoredCategories(const v1::Sample& sample);

// Stores the sample in `samples`. If `replace` is set, it takes the place of the one there.
void WriteSampleRow(Sql& sql, bool replace, int station_id, int position, bool retracted,
                    const v1::Sample& sample);

// Stands for a sample whose content cannot be trusted.
v1::StoredSample DamagedSample(int position, const std::string& id, bool retracted);

// Nothing if the row fails its checksum.
std::optional<v1::StoredSample> DecodeIfSound(const SampleRow& row);

}  // namespace forewarn
