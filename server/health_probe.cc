#include "server/health_probe.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

#include "proto/grpc_status.h"

namespace forewarn {

absl::Status ProbeHealth(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const std::string host = address.substr(0, address.rfind(':'));
  const bool wildcard = host == "0.0.0.0" || host == "[::]";
  grpc::GenericStub stub(
      grpc::CreateCustomChannel(wildcard ? "127.0.0.1" + address.substr(host.size()) : address,
                                grpc::InsecureChannelCredentials(), arguments));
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

}  // namespace forewarn
