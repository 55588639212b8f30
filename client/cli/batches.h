#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "forewarn/v1/ingest.pb.h"

namespace forewarn::cli {

// A batch that names its station and columns, and has no samples yet.
v1::Batch EmptyBatch(const std::string& station, std::span<const v1::Feature> features);

// How many of the first samples fit in one batch.
size_t BatchSize(std::span<const v1::Sample> samples);

// Moves the samples into as many requests of a stream as they need.
template <typename Request>
std::vector<Request> InBatches(const std::string& station, std::span<const v1::Feature> features,
                               std::span<v1::Sample> samples) {
  std::vector<Request> requests;
  while (!samples.empty()) {
    v1::Batch& batch = *requests.emplace_back().mutable_batch() = EmptyBatch(station, features);
    for (v1::Sample& sample : samples.first(BatchSize(samples)))
      *batch.add_samples() = std::move(sample);
    samples = samples.subspan(batch.samples_size());
  }
  return requests;
}

}  // namespace forewarn::cli
