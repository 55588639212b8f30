#include "server/health_probe.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include "common/address.h"
#include "common/status_macros.h"
#include "proto/grpc_status.h"

namespace forewarn {
namespace {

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
  grpc::GenericStub stub(grpc::CreateCustomChannel(server.ToString(), credentials, arguments));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(3));
  // gRPC does not install the health messages. The request is empty, and the answer two bytes.
  const grpc::Slice empty;
  const grpc::Slice serving(std::string("\x08\x01"));
  grpc::CompletionQueue queue;
  grpc::ByteBuffer response;
  grpc::Status status;
  const auto call = stub.PrepareUnaryCall(&context, "/grpc.health.v1.Health/Check",
                                          grpc::ByteBuffer(&empty, 1), &queue);
  call->StartCall();
  call->Finish(&response, &status, nullptr);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  if (!status.ok()) return FromGrpc(status);
  grpc::Slice answer;
  if (response.DumpToSingleSlice(&answer).ok() &&
      std::equal(answer.begin(), answer.end(), serving.begin(), serving.end())) {
    return absl::OkStatus();
  }
  return absl::UnavailableError("the server is not serving");
}

}  // namespace

absl::Status ProbeHealth(const std::string& address) {
  FOREWARN_ASSIGN_OR_RETURN(HostPort server, HostPort::Parse(address));
  if (server.host == "0.0.0.0" || server.host == "[::]") server.host = "127.0.0.1";
  // Whoever asks seldom has the server's TLS flags at hand.
  absl::Status plain = Ask(server, grpc::InsecureChannelCredentials());
  return absl::IsUnavailable(plain) ? Ask(server, AnyCertificate()) : plain;
}

}  // namespace forewarn
