// Feeds arbitrary bytes to the ingest path, from decoding to the table, and checks that every
// sample is accounted for and that what was stored reads back as valid.

#include <cstdint>
#include <cstdlib>

#include "proto/rules.h"
#include "server/rpc/decode.h"
#include "server/stations/checkpoints/checkpoint_sizes.h"
#include "server/table/table.h"
#include "storage/database.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

void Require(bool condition) {
  if (!condition) std::abort();
}

std::vector<v1::Feature> Features() {
  std::vector<v1::Feature> features(3);
  for (int i = 0; i < 3; ++i) {
    features[i].set_name(std::string(1, static_cast<char>('x' + i)));
    features[i].set_type(i < 2 ? v1::FEATURE_TYPE_NUMERIC : v1::FEATURE_TYPE_NOMINAL);
  }
  return features;
}

absl::Status StoreTwice(Sql& sql, const DecodedBatch& decoded) {
  const std::vector<v1::Feature> features = Features();
  InsertStation(sql, decoded.batch.station(), features, {});
  const absl::StatusOr<StoredBatch> result =
      StoreBatch(sql, CheckpointPolicy(/*cover_every_sample=*/false), decoded);
  if (!result.ok()) return absl::CancelledError();
  const v1::Ack& ack = result->ack;
  Require(ack.accepted_count() + ack.duplicate_count() + ack.rejections_size() ==
          decoded.samples.size());
  Require(v1::Ack().ParseFromString(ack.SerializeAsString()));
  const v1::Ack second =
      StoreBatch(sql, CheckpointPolicy(/*cover_every_sample=*/false), decoded)->ack;
  Require(second.accepted_count() == 0 && second.rejections_size() == ack.rejections_size());

  Table table(features);
  ScanSamples(sql, result->station_id, 1, [&](v1::StoredSample& stored) {
    Require(CheckSample(Columns::Of(features), stored.sample()).ok());
    table.Append({&stored.sample(), 1});
    return true;
  });
  Require(static_cast<int>(table.row_count()) == ack.accepted_count());
  // Rolls back, so that each input meets an empty database.
  return absl::CancelledError();
}

}  // namespace
}  // namespace forewarn

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const google::protobuf::LogSilencer quiet;
  static const auto database = *forewarn::Database::Open({});
  const auto request = forewarn::DecodeIngestRequest({reinterpret_cast<const char*>(data), size});
  if (!request.ok()) return 0;
  forewarn::Require(absl::IsCancelled(database->Write(
      [&](forewarn::Sql& sql) { return forewarn::StoreTwice(sql, request->decoded); })));
  return 0;
}
