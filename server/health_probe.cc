#include "server/health_probe.h"

#include <grpcpp/channel.h>
#include <grpcpp/security/credentials.h>

#include "common/address.h"
#include "common/status_macros.h"
#include "common/tls.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "proto/grpc_status.h"

namespace forewarn {
namespace {

namespace health = grpc::health::v1;

absl::Status Ask(const HostPort& server,
                 const std::shared_ptr<grpc::ChannelCredentials>& credentials) {
  health::Health::Stub stub(DirectChannel(server.ToString(), credentials, {}));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(3));
  health::HealthCheckResponse response;
  FOREWARN_RETURN_IF_ERROR(FromGrpc(stub.Check(&context, {}, &response)));
  if (response.status() == health::HealthCheckResponse::SERVING) return absl::OkStatus();
  FOREWARN_RETURN_IF_ERROR(CheckServersValidity(context));
  return absl::UnavailableError(
      "the server runs, but new clients cannot connect; its log says why");
}

}  // namespace

absl::Status ProbeHealth(const std::string& address) {
  FOREWARN_ASSIGN_OR_RETURN(HostPort server, HostPort::Parse(address));
  if (server.host == "0.0.0.0" || server.host == "[::]") server.host = "127.0.0.1";
  // The caller seldom knows whether the server uses TLS, so both ways are tried. The probe sends no
  // secret, and a certificate need not name the address that its server listens on.
  absl::Status plain = Ask(server, grpc::InsecureChannelCredentials());
  return absl::IsUnavailable(plain) ? Ask(server, AnyCertificate()) : plain;
}

}  // namespace forewarn
