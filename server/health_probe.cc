#include "server/health_probe.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "common/address.h"
#include "common/status_macros.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "proto/grpc_status.h"

namespace forewarn {
namespace {

namespace health = grpc::health::v1;

// The probe sends no secret, and a certificate need not name the address that its server listens
// on.
std::shared_ptr<grpc::ChannelCredentials> AnyCertificate() {
  grpc::experimental::TlsChannelCredentialsOptions options;
  options.set_verify_server_certs(false);
  options.set_check_call_host(false);
  options.set_certificate_verifier(std::make_shared<grpc::experimental::NoOpCertificateVerifier>());
  return grpc::experimental::TlsCredentials(options);
}

absl::Status Ask(const HostPort& server,
                 const std::shared_ptr<grpc::ChannelCredentials>& credentials) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  health::Health::Stub stub(grpc::CreateCustomChannel(server.ToString(), credentials, arguments));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(3));
  health::HealthCheckResponse response;
  FOREWARN_RETURN_IF_ERROR(FromGrpc(stub.Check(&context, {}, &response)));
  if (response.status() == health::HealthCheckResponse::SERVING) return absl::OkStatus();
  return absl::UnavailableError("the server is not serving");
}

}  // namespace

absl::Status ProbeHealth(const std::string& address) {
  FOREWARN_ASSIGN_OR_RETURN(HostPort server, HostPort::Parse(address));
  if (server.host == "0.0.0.0" || server.host == "[::]") server.host = "127.0.0.1";
  // The caller seldom knows whether the server uses TLS, so both ways are tried.
  absl::Status plain = Ask(server, grpc::InsecureChannelCredentials());
  return absl::IsUnavailable(plain) ? Ask(server, AnyCertificate()) : plain;
}

}  // namespace forewarn
