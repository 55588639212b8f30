#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "forewarn/v1/ingest.pb.h"
#include "storage/stations.h"

// Each stored sample has a checksum. One that fails it is read as `damaged`, with only its ID.

namespace forewarn {

// The origin that the sample has once it is stored.
inline v1::Origin StoredOrigin(const v1::Sample& sample) {
  return sample.origin() == v1::ORIGIN_NOT_PICKED ? v1::ORIGIN_UNSPECIFIED : sample.origin();
}

void InsertSample(Sql& sql, int station_id, int position, const v1::Sample& sample);

std::optional<v1::StoredSample> FindSample(Sql& sql, int station_id, const std::string& id);
std::optional<v1::StoredSample> FindSampleAt(Sql& sql, int station_id, int position);
// Fails with NOT_FOUND.
absl::StatusOr<v1::StoredSample> RequireSample(Sql& sql, const StationRow& station,
                                               const std::string& id);

// Visits the samples from a position on, retracted ones too, until `visit` gives false. One that is
// damaged and not retracted ends the transaction with DATA_LOSS.
void ScanSamples(Sql& sql, int station_id, int first_position,
                 absl::FunctionRef<bool(v1::StoredSample&)> visit);

// Says that the sample is damaged, and what to do.
std::string DamageOf(const std::string& sample_id);

// SQLite can neither change nor delete a row whose keys differ from its indexes. This gives the
// damaged ones among so many samples their keys back.
void MatchRowsToIndexes(Sql& sql, int station_id, int first_position, int count);

// Gives a checksum to each row from schema 1, except those that are already damaged.
void AddChecksums(Sql& sql);

// How many of the samples that checkpoints use come before this position.
int CountUsedBefore(Sql& sql, const StationRow& station, int position);

// How many stored samples have an origin.
int CountPickedSamples(Sql& sql, int station_id);

// Stores a sample's new content, with no entry in the history.
void ReplaceSample(Sql& sql, int station_id, const v1::StoredSample& stored);

// Lets `reshape` change the values of every sample, and of every earlier version in the history.
void ReshapeSamples(Sql& sql, int station_id, absl::FunctionRef<void(v1::Sample&)> reshape);

// The labels that stored samples carry, in order of first appearance.
std::vector<std::string> ReadLabels(Sql& sql, int station_id);
void AddToLabelCount(Sql& sql, int station_id, const std::string& label, int change);

// The values that have been seen at each index of a sample's categories.
bool HasNominalValue(Sql& sql, int station_id, int index, const std::string& value);
void InsertNominalValue(Sql& sql, int station_id, int index, const std::string& value);

}  // namespace forewarn
