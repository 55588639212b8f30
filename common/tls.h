#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace grpc {
class Channel;
class ChannelArguments;
class ChannelCredentials;
class ClientContext;
}  // namespace grpc

// What servers and clients share about connections and their certificates.

namespace forewarn {

// The time in which all the certificates of a chain are valid.
struct Validity {
  // Fails if the text has no PEM certificate.
  static absl::StatusOr<Validity> Of(const std::string& pem);

  // Fails with a message such as "expired on DATE" unless this machine's clock is within it.
  absl::Status Check() const;

  absl::Time begin = absl::InfinitePast();
  absl::Time end = absl::InfiniteFuture();
};

// A channel that goes straight to the address, which it resolves as the system's other programs do.
std::shared_ptr<grpc::Channel> DirectChannel(
    const std::string& address, const std::shared_ptr<grpc::ChannelCredentials>& credentials,
    grpc::ChannelArguments arguments);

// TLS that trusts anyone, and so only for calls that send no secret.
std::shared_ptr<grpc::ChannelCredentials> AnyCertificate();

// Fails if the call was answered under a certificate that is not valid now.
absl::Status CheckServersValidity(const grpc::ClientContext& finished_call);

}  // namespace forewarn
