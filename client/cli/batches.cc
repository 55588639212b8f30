#include "client/cli/batches.h"

#include "proto/limits.h"
#include "proto/rules.h"

namespace forewarn::cli {

v1::Batch EmptyBatch(const std::string& station, std::span<const v1::Feature> features) {
  v1::Batch batch;
  batch.set_station(station);
  const Columns columns = Columns::Of(features);
  batch.mutable_numeric_features()->Add(columns.numeric.begin(), columns.numeric.end());
  batch.mutable_nominal_features()->Add(columns.nominal.begin(), columns.nominal.end());
  return batch;
}

size_t BatchSize(std::span<const v1::Sample> samples) {
  // Leaves room for the features' names and for one more sample of the largest kind.
  constexpr size_t kBatchBytes = kMaxMessageBytes / 4;
  size_t count = 0;
  for (size_t bytes = 0; count < samples.size() && count < kMaxBatchSamples && bytes < kBatchBytes;
       ++count) {
    bytes += samples[count].ByteSizeLong();
  }
  return count;
}

}  // namespace forewarn::cli
