#include "server/stations/checkpoints/station_table.h"

#include <algorithm>
#include <map>
#include <utility>

#include "common/status_macros.h"
#include "proto/limits.h"
#include "storage/database.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

static_assert(kMaxLabels <= kMaxClasses);

// Samples are read in pieces of about this size, so that no snapshot lasts long.
constexpr size_t kPieceBytes = 16 << 20;

// Appending takes time in proportion to the rows already in the table. To keep the total linear,
// pieces are gathered until they have at least the table's rows divided by this.
constexpr size_t kGrowthDivisor = 4;

absl::Status Changed() { return absl::AbortedError("the samples changed while they were read"); }

}  // namespace

absl::Status StationTable::GrowTo(Database& database, const Subsample& rows, int last_change,
                                  const std::stop_token& stop) {
  while (std::cmp_less(table_.row_count(), rows.size())) {
    const size_t wanted = rows.size() - table_.row_count();
    std::vector<v1::Sample> samples;
    do {
      if (stop.stop_requested()) return Changed();
      FOREWARN_RETURN_IF_ERROR(ReadPiece(database, rows, last_change, samples));
    } while (samples.size() < std::min(wanted, table_.row_count() / kGrowthDivisor));
    table_.Append(samples);
    if (table_.class_count() > kMaxClasses) return Changed();
  }
  return absl::OkStatus();
}

absl::Status StationTable::ReadPiece(Database& database, const Subsample& rows, int last_change,
                                     std::vector<v1::Sample>& samples) {
  const size_t first = samples.size();
  size_t bytes = 0;
  FOREWARN_RETURN_IF_ERROR(database.ReadInBackground([&](Sql& sql) {
    std::map<int, v1::StoredSample> before_changes;
    ScanSampleChanges(sql, station_id_, "", last_change, [&](int, v1::SampleChange& change) {
      before_changes.try_emplace(change.before().position(), change.before());
      return true;
    });
    ScanSamples(sql, station_id_, next_position_, [&](v1::StoredSample& stored) {
      if (auto before = before_changes.extract(stored.position())) {
        stored = std::move(before.mapped());
      }
      next_position_ = stored.position() + 1;
      const int row = table_.row_count() + samples.size();
      if (stored.retracted() || samples_read_++ != rows.PlaceOf(row)) return true;
      bytes += sizeof(v1::Sample) + stored.ByteSizeLong() +
               stored.sample().categories_size() * sizeof(std::string);
      samples.push_back(std::move(*stored.mutable_sample()));
      return row + 1 < rows.size() && bytes < kPieceBytes;
    });
    return absl::OkStatus();
  }));
  for (v1::Sample& sample : std::span(samples).subspan(first)) {
    // A sample from before a correction is read even if it is damaged.
    if (!CheckSample(columns_, sample).ok()) return absl::DataLossError(DamageOf(sample.id()));
    view_.Apply(sample);
  }
  return samples.size() > first ? absl::OkStatus() : Changed();
}

}  // namespace forewarn
