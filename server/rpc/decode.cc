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
  wire::Batch& batch = *raw.mutable_batch();
  FOREWARN_RETURN_IF_ERROR(CheckName("the batch's station name", batch.station()));
  if (batch.samples_size() > kMaxBatchSamples) {
    return Invalid("the batch has {} samples; the limit is {}", batch.samples_size(),
                   kMaxBatchSamples);
  }
  if (batch.numeric_features_size() + batch.nominal_features_size() > kMaxFeatures) {
    return Invalid("the batch names too many features; the limit is {}", kMaxFeatures);
  }
  IngestRequest request;
  request.wait_for_checkpoints = raw.wait_for_checkpoints();
  v1::Batch& decoded = request.delivery.batch;
  decoded.set_station(batch.station());
  decoded.mutable_numeric_features()->Swap(batch.mutable_numeric_features());
  decoded.mutable_nominal_features()->Swap(batch.mutable_nominal_features());
  for (int i = 0; i < batch.samples_size(); ++i) {
    v1::Sample& sample = *decoded.add_samples();
    if (sample.ParseFromString(batch.samples(i))) continue;
    wire::SampleId name;
    name.ParseFromString(batch.samples(i));
    sample.set_id(name.id());
    request.delivery.undecodable.push_back(i);
  }
  return request;
}

}  // namespace forewarn
