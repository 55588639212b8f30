#include "server/stations/ingest/batch.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/limits.h"
#include "proto/rules.h"
#include "server/stations/checkpoints/checkpoint_sizes.h"
#include "server/stations/ingest/distinct_values.h"
#include "server/stations/ingest/rejection.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

// For each of the station's columns of one type, its place in the batch. Empty if they agree.
absl::StatusOr<std::vector<int>> MatchColumns(const std::vector<std::string>& expected,
                                              const std::vector<std::string>& given,
                                              const char* type) {
  if (given == expected) return std::vector<int>();
  const absl::flat_hash_set<absl::string_view> known(expected.begin(), expected.end());
  absl::flat_hash_map<absl::string_view, int> places;
  for (const std::string& name : given) {
    if (!known.contains(name)) {
      return Invalid(
          "the station has no {} feature {}; its columns and their types were fixed when it was "
          "created",
          type, Quoted(name));
    }
    if (!places.try_emplace(name, places.size()).second) {
      return Invalid("the batch names {} twice", Quoted(name));
    }
  }
  std::vector<int> order;
  for (const std::string& name : expected) {
    const auto place = places.find(name);
    if (place == places.end()) {
      return Invalid("the batch lacks the station's {} feature {}", type, Quoted(name));
    }
    order.push_back(place->second);
  }
  return order;
}

template <typename Values>
void Reorder(const std::vector<int>& order, Values& values) {
  if (order.empty()) return;
  Values reordered;
  reordered.Reserve(values.size());
  for (const int place : order) *reordered.Add() = std::move(values[place]);
  values.Swap(&reordered);
}

// Whether the stored sample of this ID had this content before a correction.
bool MatchesEarlierVersion(Sql& sql, int station_id, const v1::Sample& sample) {
  bool same = false;
  ScanSampleChanges(sql, station_id, sample.id(), 0, [&](int, v1::SampleChange& change) {
    same = SameContent(change.before().sample(), sample);
    return !same;
  });
  return same;
}

// Stores one batch's samples and builds its ack.
class BatchWriter {
 public:
  BatchWriter(Sql& sql, StationRow& station, int feature_count)
      : sql_(sql),
        station_(station),
        capacity_(StationCapacity(feature_count)),
        distinct_values_(sql, station) {}

  // The sample must be valid. `index` is its place in the batch.
  void Add(int index, const v1::Sample& sample) {
    if (const std::optional<v1::StoredSample> stored = FindSample(sql_, station_.id, sample.id())) {
      AddAgain(index, sample, stored->sample());
    } else if (station_.stored_sample_count >= capacity_) {
      Reject(
          index, sample,
          MakeRejection(v1::REJECTION_CODE_STATION_FULL,
                        absl::StrCat("the station is full: its limit is ", capacity_, " samples")));
    } else if (std::optional<v1::Rejection> rejection = distinct_values_.Admit(sample)) {
      Reject(index, sample, *std::move(rejection));
    } else {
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

  v1::Ack Finish() {
    if (ack_.accepted_count() > 0) {
      distinct_values_.Save();
      SaveStation(sql_, station_);
    }
    ack_.set_sample_count(station_.sample_count);
    return std::move(ack_);
  }

 private:
  // Sending a file again must not be an error, nor undo the corrections made since.
  void AddAgain(int index, const v1::Sample& sample, const v1::Sample& stored) {
    if (!SameContent(stored, sample)) {
      if (!MatchesEarlierVersion(sql_, station_.id, sample)) {
        return Reject(
            index, sample,
            MakeRejection(v1::REJECTION_CODE_CONFLICT,
                          "this ID is stored with other content; send a correction to change it"));
      }
      ack_.add_superseded_indexes(index);
    }
    ack_.set_duplicate_count(ack_.duplicate_count() + 1);
  }

  Sql& sql_;
  StationRow& station_;
  const int capacity_;
  DistinctValues distinct_values_;
  v1::Ack ack_;
  size_t reason_bytes_ = 0;
};

}  // namespace

bool SameContent(const v1::Sample& first, const v1::Sample& second) {
  const auto same_number = [](double a, double b) {
    return a == b || (std::isnan(a) && std::isnan(b));
  };
  return (second.origin() == v1::ORIGIN_UNSPECIFIED || first.origin() == second.origin()) &&
         first.label() == second.label() && first.part() == second.part() &&
         first.operator_() == second.operator_() && first.lot() == second.lot() &&
         first.time().seconds() == second.time().seconds() &&
         first.time().nanos() == second.time().nanos() &&
         std::ranges::equal(first.numbers(), second.numbers(), same_number) &&
         std::ranges::equal(first.categories(), second.categories());
}

absl::StatusOr<StoredBatch> StoreBatch(Sql& sql, const CheckpointPolicy& policy,
                                       DecodedBatch& decoded) {
  v1::Batch& batch = decoded.batch;
  FOREWARN_ASSIGN_OR_RETURN(StationRow station, FindStation(sql, batch.station()));
  const std::vector<v1::Feature> features = ReadFeatures(sql, station.id);
  const Columns expected = Columns::Of(features);
  const Columns named{{batch.numeric_features().begin(), batch.numeric_features().end()},
                      {batch.nominal_features().begin(), batch.nominal_features().end()}};
  const Columns& given = named.numeric.empty() && named.nominal.empty() ? expected : named;
  FOREWARN_ASSIGN_OR_RETURN(const std::vector<int> number_order,
                            MatchColumns(expected.numeric, given.numeric, "numeric"));
  FOREWARN_ASSIGN_OR_RETURN(const std::vector<int> category_order,
                            MatchColumns(expected.nominal, given.nominal, "nominal"));

  const int count_before = station.sample_count;
  BatchWriter writer(sql, station, static_cast<int>(features.size()));
  for (int i = 0; i < batch.samples_size(); ++i) {
    v1::Sample& sample = *batch.mutable_samples(i);
    if (std::ranges::binary_search(decoded.undecodable, i)) {
      writer.Reject(i, sample,
                    MakeRejection(v1::REJECTION_CODE_UNDECODABLE,
                                  "it cannot be decoded; every text must be valid UTF-8"));
    } else if (const absl::Status valid = CheckSample(given, sample); !valid.ok()) {
      writer.Reject(i, sample,
                    MakeRejection(v1::REJECTION_CODE_INVALID_SAMPLE, std::string{valid.message()}));
    } else {
      Reorder(number_order, *sample.mutable_numbers());
      Reorder(category_order, *sample.mutable_categories());
      writer.Add(i, sample);
    }
  }
  return StoredBatch{
      .station_id = station.id,
      .ack = writer.Finish(),
      .checkpoint_due =
          policy.SizesOf(sql, station.id).Newest(station.sample_count) > count_before};
}

}  // namespace forewarn
