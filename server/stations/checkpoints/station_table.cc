#include "server/stations/checkpoints/station_table.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "common/random.h"
#include "common/status_macros.h"
#include "proto/limits.h"
#include "storage/database.h"
#include "storage/sample_changes.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

static_assert(kMaxLabels <= kMaxClasses);

// Samples are read in pieces of about this size, so that no snapshot lasts long.
constexpr size_t kPieceBytes = 16 << 20;

// Appending takes time in proportion to the rows already in the table. To keep the total linear,
// pieces are gathered until they have at least the table's rows divided by this.
constexpr size_t kGrowthDivisor = 4;

// This many corrected samples say as much as all.
constexpr size_t kMostCorrectedSamples = 2000;

// Samples count as fresh once this share of the corrections has been made, so that a late stray
// one does not start the count again.
constexpr double kSettledShare = 0.9;

absl::Status Changed() { return absl::AbortedError("the samples changed while they were read"); }

// The position of the first fresh sample. Version 0.1 did not record when a correction was made.
int FirstFreshPosition(std::span<const LabelHistory> histories) {
  std::vector<int> times;
  for (const LabelHistory& history : histories) {
    times.push_back(std::max(history.position, history.stored_sample_count));
  }
  std::ranges::sort(times);
  return times[kSettledShare * times.size()] + 1;
}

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

absl::StatusOr<Corrections> StationTable::ReadCorrections(Database& database,
                                                          int last_change) const {
  Corrections corrections;
  if (last_change == 0) return corrections;
  FOREWARN_RETURN_IF_ERROR(database.ReadInBackground([&](Sql& sql) -> absl::Status {
    std::vector<LabelHistory> histories = ReadLabelHistories(
        sql, station_.id, station_.baseline_position, next_position_, last_change);
    std::erase_if(histories, [&](const LabelHistory& history) {
      return view_.LabelOf(history.first_label) == view_.LabelOf(history.last_label);
    });
    if (histories.empty()) return absl::OkStatus();
    const int first_fresh = FirstFreshPosition(histories);
    const double rows_per_sample = 1.0 * table_.row_count() / samples_read_;
    corrections.count = histories.size();
    const int fresh_count =
        std::max(0, samples_read_ - CountUsedBefore(sql, station_, first_fresh));
    corrections.first_fresh_row = rows_per_sample * (samples_read_ - fresh_count);

    Random(0).Shuffle(histories);
    histories.resize(std::min(histories.size(), kMostCorrectedSamples));
    corrections.weight = rows_per_sample * corrections.count / histories.size();
    for (const LabelHistory& history : histories) {
      std::optional<v1::StoredSample> stored = FindSample(sql, station_.id, history.id);
      // The station may have been deleted, or given more features, since the table was made.
      if (!stored || !CheckSample(columns_, stored->sample()).ok()) continue;
      v1::Sample& sample = *stored->mutable_sample();
      sample.set_label(history.first_label);
      sample.set_origin(history.first_origin);
      view_.Apply(sample);
      corrections.samples.push_back(
          {std::move(sample), view_.LabelOf(history.last_label), history.position >= first_fresh});
    }
    return absl::OkStatus();
  }));
  return corrections;
}

absl::Status StationTable::ReadPiece(Database& database, const Subsample& rows, int last_change,
                                     std::vector<v1::Sample>& samples) {
  const size_t first = samples.size();
  size_t bytes = 0;
  FOREWARN_RETURN_IF_ERROR(database.ReadInBackground([&](Sql& sql) {
    std::map<int, v1::StoredSample> before_changes;
    ScanSampleChanges(sql, station_.id, "", last_change, [&](int, v1::SampleChange& change) {
      before_changes.try_emplace(change.before().position(), change.before());
      return true;
    });
    ScanSamples(sql, station_.id, next_position_, [&](v1::StoredSample& stored) {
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
