#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "server/stations/ingest/batch.h"

namespace forewarn {

struct IngestRequest {
  DecodedBatch decoded;
  bool wait_for_checkpoints = false;
};

// Decodes a StreamSamplesRequest or an AddSamplesRequest, all but its samples.
absl::StatusOr<IngestRequest> DecodeIngestRequest(std::string_view bytes);

}  // namespace forewarn
