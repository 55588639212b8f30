#pragma once

#include <string>

#include "absl/status/status.h"

namespace forewarn {

// Asks the gRPC health service at HOST:PORT, with or without TLS. A wildcard host means this
// machine.
absl::Status ProbeHealth(const std::string& address);

}  // namespace forewarn
