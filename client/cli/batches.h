#pragma once

#include <span>
#include <string>

#include "forewarn/v1/ingest.pb.h"

namespace forewarn::cli {

// A batch that names its station and columns, and has no samples yet.
v1::Batch EmptyBatch(const std::string& station, std::span<const v1::Feature> features);

// How many of the first samples fit in one batch.
size_t BatchSize(std::span<const v1::Sample> samples);

}  // namespace forewarn::cli
