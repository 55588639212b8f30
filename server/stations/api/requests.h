#pragma once

#include "absl/status/status.h"
#include "common/invalid.h"
#include "common/status_macros.h"

namespace forewarn {

// Visits the first request of a stream and those that `read` gives, until a visit fails.
template <typename Request, typename Read, typename Visit>
absl::Status ForEachRequest(Request request, Read read, Visit visit) {
  do {
    FOREWARN_RETURN_IF_ERROR(visit(request));
    request.Clear();
  } while (read(request));
  // gRPC reports invalid UTF-8 as the end of the stream. The only sign is a partly decoded request.
  if (request.ByteSizeLong() == 0) return absl::OkStatus();
  return Invalid("a request cannot be decoded; every text must be valid UTF-8");
}

}  // namespace forewarn
