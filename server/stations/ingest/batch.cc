#include "server/stations/ingest/batch.h"

#include <google/protobuf/unknown_field_set.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "proto/limits.h"
#include "proto/rules.h"
#include "server/stations/checkpoints/checkpoint_sizes.h"
#include "server/stations/ingest/column_order.h"
#include "server/stations/ingest/distinct_values.h"
#include "server/stations/ingest/late_features.h"
#include "server/stations/ingest/rejection.h"
#include "storage/checkpoints.h"
#include "storage/ranked_ids.h"
#include "storage/sample_changes.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

// Whether the stored sample of this ID had this content before a correction.
bool MatchesEarlierVersion(Sql& sql, int station_id, const LateFeatures& late,
                           const v1::Sample& sample) {
  bool same = false;
  ScanSampleChanges(sql, station_id, sample.id(), 0, [&](int, v1::SampleChange& change) {
    v1::Sample& earlier = *change.mutable_before()->mutable_sample();
    late.Fill(sample, earlier);
    same = SameContent(earlier, sample);
    return !same;
  });
  return same;
}

// Empty if not even the ID can be found.
std::string IdInUndecodable(const std::string& sample) {
  google::protobuf::UnknownFieldSet fields;
  fields.ParseFromString(sample);
  for (int i = fields.field_count() - 1; i >= 0; --i) {
    const google::protobuf::UnknownField& field = fields.field(i);
    if (field.number() == v1::Sample::kIdFieldNumber &&
        field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED) {
      return field.length_delimited();
    }
  }
  return "";
}

// Stores one batch's samples and builds its ack.
class BatchWriter {
 public:
  BatchWriter(Sql& sql, StationRow& station, int feature_count, const LateFeatures& late)
      : sql_(sql),
        station_(station),
        capacity_(StationCapacity(feature_count)),
        late_(late),
        has_ranked_ids_(HasRankedIds(sql, station.id)),
        distinct_values_(sql, station) {}

  // The sample must be valid. `index` is its place in the batch.
  void Add(int index, v1::Sample& sample) {
    if (std::optional<v1::StoredSample> stored = FindSample(sql_, station_.id, sample.id())) {
      AddAgain(index, sample, *stored);
    } else if (station_.stored_sample_count >= capacity_) {
      Reject(
          index, sample,
          MakeRejection(v1::REJECTION_CODE_STATION_FULL,
                        absl::StrCat("the station is full: its limit is ", capacity_, " samples")));
    } else if (std::optional<v1::Rejection> rejection = distinct_values_.Admit(sample)) {
      Reject(index, sample, *std::move(rejection));
    } else {
      if (has_ranked_ids_ && sample.origin() == v1::ORIGIN_UNSPECIFIED &&
          WasRanked(sql_, station_.id, sample.id())) {
        sample.set_origin(v1::ORIGIN_PICKED);
      }
      InsertSample(sql_, station_.id, ++station_.stored_sample_count, sample);
      ++station_.sample_count;
      ack_.set_accepted_count(ack_.accepted_count() + 1);
    }
  }

  void Reject(int index, const v1::Sample& sample, v1::Rejection rejection) {
    rejection.set_index(index);
    rejection.set_sample_id(CheckText("", sample.id()).ok() ? sample.id() : Quoted(sample.id()));
    // Even with the longest IDs, the ack must fit in a message.
    reason_bytes_ += rejection.reason().size();
    if (reason_bytes_ >= kMaxMessageBytes / 4) rejection.set_reason("send it alone for the reason");
    *ack_.add_rejections() = std::move(rejection);
  }

  StoredBatch Finish() {
    StoredBatch stored;
    stored.station_id = station_.id;
    if (ack_.filled_count() > 0) ++station_.revision;
    if (ack_.accepted_count() > 0 || ack_.filled_count() > 0) {
      distinct_values_.Save();
      SaveStation(sql_, station_);
    }
    if (first_filled_ != INT_MAX) {
      stored.first_changed = CountUsedBefore(sql_, station_, first_filled_) + 1;
      DeleteCheckpointsFrom(sql_, station_.id, *stored.first_changed);
    }
    ack_.set_sample_count(station_.sample_count);
    stored.ack = std::move(ack_);
    return stored;
  }

 private:
  // Sending a file again must not be an error, nor undo the corrections made since.
  void AddAgain(int index, v1::Sample& sample, v1::StoredSample& stored) {
    if (stored.damaged()) {
      return Reject(
          index, sample,
          MakeRejection(v1::REJECTION_CODE_CONFLICT,
                        "this ID's stored content is damaged; send a correction to replace it"));
    }
    late_.Fill(stored.sample(), sample);
    const bool fills = late_.Fill(sample, *stored.mutable_sample());
    const bool superseded = !SameContent(stored.sample(), sample);
    if (superseded && !MatchesEarlierVersion(sql_, station_.id, late_, sample)) {
      return Reject(
          index, sample,
          MakeRejection(v1::REJECTION_CODE_CONFLICT,
                        "this ID is stored with other content; send a correction to change it"));
    }
    if (fills) {
      if (std::optional<v1::Rejection> rejection = distinct_values_.Admit(stored.sample())) {
        return Reject(index, sample, *std::move(rejection));
      }
      distinct_values_.Release(stored.sample().label());
      ReplaceSample(sql_, station_.id, stored);
      ack_.set_filled_count(ack_.filled_count() + 1);
      if (stored.position() >= station_.baseline_position) {
        first_filled_ = std::min(first_filled_, stored.position());
      }
    }
    if (superseded) ack_.add_superseded_indexes(index);
    ack_.set_duplicate_count(ack_.duplicate_count() + 1);
  }

  Sql& sql_;
  StationRow& station_;
  const int capacity_;
  const LateFeatures& late_;
  const bool has_ranked_ids_;
  DistinctValues distinct_values_;
  // The position of the first sample that was filled in, from the baseline on.
  int first_filled_ = INT_MAX;
  v1::Ack ack_;
  size_t reason_bytes_ = 0;
};

}  // namespace

bool SameContent(const v1::Sample& first, const v1::Sample& second) {
  const auto same_number = [](double a, double b) {
    return a == b || (std::isnan(a) && std::isnan(b));
  };
  return (second.origin() == v1::ORIGIN_UNSPECIFIED || first.origin() == StoredOrigin(second)) &&
         first.label() == second.label() && first.part() == second.part() &&
         first.operator_() == second.operator_() && first.lot() == second.lot() &&
         first.time().seconds() == second.time().seconds() &&
         first.time().nanos() == second.time().nanos() &&
         std::ranges::equal(first.numbers(), second.numbers(), same_number) &&
         std::ranges::equal(first.categories(), second.categories());
}

absl::StatusOr<StoredBatch> StoreBatch(Sql& sql, const CheckpointPolicy& policy,
                                       const DecodedBatch& decoded) {
  const v1::Batch& batch = decoded.batch;
  FOREWARN_ASSIGN_OR_RETURN(StationRow station, FindStation(sql, batch.station()));
  const std::vector<v1::Feature> features = ReadFeatures(sql, station.id);
  FOREWARN_ASSIGN_OR_RETURN(const ColumnOrder order, ColumnOrder::Of(features, batch));

  const int count_before = station.sample_count;
  BatchWriter writer(sql, station, static_cast<int>(features.size()), order.late());
  v1::Sample sample;
  for (int i = 0; i < decoded.samples.size(); ++i) {
    if (!sample.ParseFromString(decoded.samples[i])) {
      sample.set_id(IdInUndecodable(decoded.samples[i]));
      writer.Reject(i, sample,
                    MakeRejection(v1::REJECTION_CODE_UNDECODABLE,
                                  "it cannot be decoded; every text must be valid UTF-8"));
    } else if (const absl::Status valid = order.Arrange(CheckSample, sample); !valid.ok()) {
      writer.Reject(i, sample,
                    MakeRejection(v1::REJECTION_CODE_INVALID_SAMPLE, std::string{valid.message()}));
    } else {
      writer.Add(i, sample);
    }
  }
  StoredBatch stored = writer.Finish();
  stored.checkpoint_due =
      policy.SizesOf(sql, station.id).Newest(station.sample_count) > count_before;
  return stored;
}

}  // namespace forewarn
