#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace forewarn {

inline constexpr char kDefaultAddress[] = "127.0.0.1:50051";

struct HostPort {
  // An IPv6 host keeps its brackets.
  static absl::StatusOr<HostPort> Parse(const std::string& address);

  std::string ToString() const;

  // The host as the system's functions take it: without brackets.
  std::string BareHost() const;

  std::string host;
  int port = 0;
};

// Adds the default port to a host that has none. gRPC would take 443.
std::string WithDefaultPort(const std::string& address);

// Whether this is a HOST:PORT that can only be reached from this machine.
bool IsLoopback(const std::string& address);

}  // namespace forewarn
