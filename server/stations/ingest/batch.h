#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "forewarn/v1/ingest.pb.h"

namespace forewarn {

class CheckpointPolicy;
class Sql;

// A batch as it came off the wire.
struct DecodedBatch {
  // Without its samples.
  v1::Batch batch;
  // Each is decoded only when it is stored. Decoded, short texts take twenty times the memory.
  google::protobuf::RepeatedPtrField<std::string> samples;
};

struct StoredBatch {
  int station_id = 0;
  v1::Ack ack;
  // Whether the new samples have brought the station to a checkpoint.
  bool checkpoint_due = false;
  // The first sample that was filled in, counted from 1 among those that checkpoints use.
  std::optional<int> first_changed;
};

// Stores the samples that are valid and new, putting their values in the station's order. A fault
// of the whole batch fails before anything is written.
absl::StatusOr<StoredBatch> StoreBatch(Sql& sql, const CheckpointPolicy& policy,
                                       const DecodedBatch& decoded);

// Whether the second sample says nothing new about the first. Missing values are equal, and an
// unset origin matches any.
bool SameContent(const v1::Sample& first, const v1::Sample& second);

}  // namespace forewarn
