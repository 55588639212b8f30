#include "server/rpc/decode.h"

#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/limits.h"
#include "proto/rules.h"
#include "wire.pb.h"

namespace forewarn {

absl::StatusOr<IngestRequest> DecodeIngestRequest(std::string_view bytes) {
  wire::Request raw;
  if (!raw.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return Invalid("the request is not a valid protobuf message");
  }
  wire::Batch& raw_batch = *raw.mutable_batch();
  FOREWARN_RETURN_IF_ERROR(CheckName("the batch's station name", raw_batch.station()));
  if (raw_batch.samples_size() > kMaxBatchSamples) {
    return Invalid("the batch has {} samples; the limit is {}", raw_batch.samples_size(),
                   kMaxBatchSamples);
  }
  if (raw_batch.numeric_features_size() + raw_batch.nominal_features_size() > kMaxFeatures) {
    return Invalid("the batch names too many features; the limit is {}", kMaxFeatures);
  }
  IngestRequest request;
  request.wait_for_checkpoints = raw.wait_for_checkpoints();
  v1::Batch& batch = request.decoded.batch;
  batch.set_station(raw_batch.station());
  batch.mutable_numeric_features()->Swap(raw_batch.mutable_numeric_features());
  batch.mutable_nominal_features()->Swap(raw_batch.mutable_nominal_features());
  request.decoded.samples.Swap(raw_batch.mutable_samples());
  return request;
}

}  // namespace forewarn
