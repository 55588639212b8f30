#include "client/station/channel.h"

#include <grpcpp/channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <chrono>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/file.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "common/tls.h"
#include "forewarn/v1/service.grpc.pb.h"

namespace forewarn {
namespace {

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> Credentials(
    const Connection& connection) {
  grpc::SslCredentialsOptions options;
  if (!connection.certificate_file.empty()) {
    FOREWARN_ASSIGN_OR_RETURN(options.pem_root_certs, ReadWholeFile(connection.certificate_file));
    if (!absl::StrContains(options.pem_root_certs, "BEGIN CERTIFICATE")) {
      return Invalid("cannot read a PEM certificate from {}", connection.certificate_file.string());
    }
  } else if (IsLoopback(WithDefaultPort(connection.address))) {
    return grpc::InsecureChannelCredentials();
  }
  const std::string token(absl::StripAsciiWhitespace(connection.token));
  if (token.empty()) return grpc::SslCredentials(options);
  if (!std::ranges::all_of(token, absl::ascii_isgraph)) {
    return Invalid("the token holds a space or a character outside ASCII");
  }
  return grpc::CompositeChannelCredentials(grpc::SslCredentials(options),
                                           grpc::AccessTokenCredentials(token));
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const Connection& connection) {
  FOREWARN_ASSIGN_OR_RETURN(const auto credentials, Credentials(connection));
  grpc::ChannelArguments arguments;
  // Pings find a connection that was cut without being closed.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 20'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 5'000);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // A calibration grows with the data sets behind it.
  arguments.SetMaxReceiveMessageSize(64 << 20);
  return DirectChannel(WithDefaultPort(connection.address), credentials, arguments);
}

absl::Status ExplainHandshake(const std::string& address, absl::Status failure) {
  if (!absl::IsUnavailable(failure) ||
      !absl::StrContains(failure.message(), "certificate verify")) {
    return failure;
  }
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  v1::ForewarnService::Stub stub(
      DirectChannel(WithDefaultPort(address), AnyCertificate(), arguments));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(2));
  // The call has no token and is refused, but by then the certificate has come.
  v1::GetStationResponse response;
  stub.GetStation(&context, {}, &response);
  const absl::Status valid = CheckServersValidity(context);
  return valid.ok() ? failure : valid;
}

}  // namespace forewarn
