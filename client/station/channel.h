#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "common/address.h"

namespace grpc {
class Channel;
}

namespace forewarn {

// Where a server is and how to get in. TLS is used unless the address is loopback and there is no
// certificate file.
struct Connection {
  // HOST:PORT, or HOST for the default port.
  std::string address = kDefaultAddress;
  // The server's own certificate or its authority's, in PEM. Default: the system's authorities.
  std::filesystem::path certificate_file;
  // Sent with every call, and only ever under TLS.
  std::string token;
};

// Connects on first use, and again after a break. Fails only on an unusable certificate file or
// token.
absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const Connection& connection);

// gRPC does not say why it distrusts a certificate. If that is the failure, this asks the server
// for its certificate, and names its dates if they are the cause. Other failures pass unchanged.
absl::Status ExplainHandshake(const std::string& address, absl::Status failure);

}  // namespace forewarn
