#pragma once

#include <grpcpp/channel.h>

#include <atomic>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "client/station/channel.h"
#include "forewarn/v1/service.grpc.pb.h"
#include "proto/grpc_status.h"

namespace forewarn {

using Stub = v1::ForewarnService::Stub;
using Samples = std::vector<v1::Sample>;

// Throws on failure, for steps that only prepare a test or a benchmark.
void Must(const absl::Status& status);
template <typename Value>
Value Must(absl::StatusOr<Value> result) {
  Must(result.status());
  return *std::move(result);
}

// Numeric "x" and "y", and nominal "shade".
std::vector<v1::Feature> ToyFeatures();

// Named "0", "1" and so on.
std::vector<v1::Feature> NumericFeatures(int count);

// Samples "s0", "s1" and so on, "good" or "bad" by a noisy rule. More samples extend fewer.
Samples ToySamples(int count, uint32_t seed = 1);

v1::Batch MakeBatch(const std::string& station, const Samples& samples);
Samples Slice(const Samples& samples, size_t begin, size_t end);

// A server's calls, in few words. Those that give no status throw on failure.
class Api {
 public:
  explicit Api(const Connection& connection) : Api(Must(OpenChannel(connection))) {}
  explicit Api(const std::shared_ptr<grpc::Channel>& channel)
      : stub_(std::make_shared<Stub>(channel)) {}

  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const std::type_identity_t<Request>& request) {
    grpc::ClientContext context;
    Response response;
    const grpc::Status status = (stub().*method)(&context, request, &response);
    if (!status.ok()) return FromGrpc(status);
    return response;
  }

  // With the request in protobuf's text format.
  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const std::string& text) {
    Request request;
    Parse(text, request);
    return Call(method, request);
  }

  absl::Status Create(const std::string& station, const std::string& settings = "",
                      const std::vector<v1::Feature>& features = ToyFeatures());
  absl::StatusOr<v1::Ack> Add(const v1::Batch& batch);
  absl::StatusOr<v1::Ack> Add(const std::string& station, const Samples& samples) {
    return Add(MakeBatch(station, samples));
  }
  v1::Station Get(const std::string& station);
  // Waits for the checkpoints that are due.
  v1::Station Wait(const std::string& station);
  // Waits likewise, and gives them all as deterministic text.
  std::vector<std::string> Checkpoints(const std::string& station);
  Samples Export(const std::string& station);
  absl::StatusOr<std::string> Backup();
  absl::StatusOr<v1::ValidateResponse> Validate(const std::string& station, const Samples& samples);
  absl::StatusOr<v1::SuggestSamplesResponse> Suggest(const std::string& station,
                                                     const Samples& waiting, int count = 0);

  Stub& stub() { return *stub_; }

 private:
  static void Parse(const std::string& text, google::protobuf::Message& message);

  std::shared_ptr<Stub> stub_;
};

// One call of StreamSamples, cancelled when it is dropped.
class SampleStream {
 public:
  explicit SampleStream(Api& api) : api_(api), stream_(api.stub().StreamSamples(&context_)) {}
  ~SampleStream() { context_.TryCancel(); }

  bool Send(v1::Batch batch, bool wait_for_checkpoints = false);
  bool Read(v1::StreamSamplesResponse& response) { return stream_->Read(&response); }
  // Collects checkpoints until an ack comes. With none, gives the status that ended the stream.
  absl::StatusOr<v1::Ack> NextAck();
  // Closes the sending side and reads to the end.
  absl::Status Close();
  // Sends batches with large acks and reads none, on a thread that ends when the stream does.
  // Returns once the server has stopped taking them, and gives how many of 4,000 it took.
  int Flood(const std::string& station);

  const std::vector<v1::Checkpoint>& checkpoints() const { return checkpoints_; }

 private:
  Api api_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::StreamSamplesRequest, v1::StreamSamplesResponse>>
      stream_;
  std::vector<v1::Checkpoint> checkpoints_;
  grpc::Status end_;
  std::atomic<int> flooded_ = 0;
  std::jthread flood_;
};

// A line of /proc/PID/status, such as "VmRSS", in MiB.
double MemoryMib(pid_t pid, const std::string& field);

}  // namespace forewarn
