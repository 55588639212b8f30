#pragma once

#include <grpcpp/support/status.h>

#include <string>

#include "absl/status/status.h"

// Both libraries number their codes alike.

namespace forewarn {

inline absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

inline grpc::Status ToGrpc(const absl::Status& status) {
  // A message travels percent-encoded in 8 KB of metadata, and a longer one would hide the code.
  constexpr size_t kMaxBytes = 2000;
  absl::string_view message = status.message();
  if (message.size() > kMaxBytes) {
    message = message.substr(0, message.rfind(' ', kMaxBytes)).substr(0, kMaxBytes);
  }
  return {static_cast<grpc::StatusCode>(status.code()), std::string{message}};
}

}  // namespace forewarn
