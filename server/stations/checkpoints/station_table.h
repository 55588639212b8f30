#pragma once

#include <stop_token>
#include <vector>

#include "absl/status/status.h"
#include "proto/rules.h"
#include "server/table/table.h"
#include "storage/stations.h"

namespace forewarn {

class Database;

// A table of a station's first samples in use, which grows by reading from the database.
class StationTable {
 public:
  // Starts with no rows.
  StationTable(const StationRow& station, const std::vector<v1::Feature>& features)
      : station_id_(station.id),
        columns_(Columns::Of(features)),
        table_(features),
        next_position_(station.baseline_position) {}

  // After a failure the table must be discarded.
  absl::Status GrowTo(Database& database, size_t rows, const std::stop_token& stop);

  const Table& table() const { return table_; }

 private:
  // Adds at least one sample, until there are `wanted` or a piece has been read.
  absl::Status ReadPiece(Database& database, size_t wanted, std::vector<v1::Sample>& samples);

  int station_id_;
  Columns columns_;
  Table table_;
  int next_position_;
};

}  // namespace forewarn
