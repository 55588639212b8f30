#pragma once

#include <string>
#include <utility>

#include "forewarn/v1/ingest.pb.h"

namespace forewarn {

// A rejection that does not yet say which sample it concerns.
inline v1::Rejection MakeRejection(v1::RejectionCode code, std::string reason) {
  v1::Rejection rejection;
  rejection.set_code(code);
  rejection.set_reason(std::move(reason));
  return rejection;
}

}  // namespace forewarn
