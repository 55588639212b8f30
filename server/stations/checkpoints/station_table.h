#pragma once

#include <stop_token>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/rules.h"
#include "server/measure/corrections.h"
#include "server/measure/subsample.h"
#include "server/table/sample_view.h"
#include "server/table/table.h"
#include "storage/stations.h"

namespace forewarn {

class Database;

// A table of a station's first samples in use, as its settings show them. It grows by reading from
// the database.
class StationTable {
 public:
  // Starts with no rows.
  StationTable(const StationRow& station, const std::vector<v1::Feature>& features,
               const v1::Settings& settings)
      : station_(station),
        columns_(Columns::Of(features)),
        view_(features, settings),
        table_(view_.features()),
        next_position_(station.baseline_position) {}

  // Whether GrowTo can still give this. A table cannot shrink, and each subsample has other rows.
  bool CanGrowTo(const Subsample& wanted) const {
    const int rows = table_.row_count();
    return wanted.has_all() ? samples_read_ == rows && rows <= wanted.size() : samples_read_ == 0;
  }

  // Adds samples as they were just after the change of this number, so that a correction made
  // meanwhile is never half in the table. After a failure the table must be discarded.
  absl::Status GrowTo(Database& database, const Subsample& rows, int last_change,
                      const std::stop_token& stop);

  // The corrections among the samples read so far, as of the same change.
  absl::StatusOr<Corrections> ReadCorrections(Database& database, int last_change) const;

  const Table& table() const { return table_; }
  const SampleView& view() const { return view_; }
  int samples_read() const { return samples_read_; }

 private:
  // Adds at least one sample, until none is missing or a piece has been read.
  absl::Status ReadPiece(Database& database, const Subsample& rows, int last_change,
                         std::vector<v1::Sample>& samples);

  StationRow station_;
  Columns columns_;
  SampleView view_;
  Table table_;
  int next_position_;
  // Those in use, whether the table took them or not.
  int samples_read_ = 0;
};

}  // namespace forewarn
