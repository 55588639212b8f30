#pragma once

#include <string>

namespace forewarn {

// Sends the server's log, with gRPC's and protobuf's, to standard error as text or as JSON lines.
void SetUpLogging(const std::string& level, bool json);

}  // namespace forewarn
