#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "common/mutex.h"
#include "proto/limits.h"
#include "server/rpc/access.h"
#include "server/rpc/decode.h"
#include "server/rpc/quota.h"
#include "server/rpc/service.h"

namespace forewarn {

// Serves StreamSamples and AddSamples from a completion queue, so that an open stream costs no
// thread. gRPC's callback interface would do the same, but its threads sleep for 100 ms when idle.
class IngestCalls {
 public:
  // The server must have started.
  IngestCalls(Service& service, grpc::ServerCompletionQueue& queue, Backend& backend,
              Access& access);

  // Waits for the calls to end, so the server must have shut down.
  ~IngestCalls();

  int open_streams() const { return server_streams_.taken(); }

 private:
  class UnaryCall;
  class StreamCall;

  // The base of UnaryCall and StreamCall. A call lives as long as a pending operation or job refers
  // to it.
  class Call {
   protected:
    // What to do when an operation ends. Every tag in the completion queue points to one of these
    // on the heap, which the thread that runs it deletes.
    using Completion = std::function<void(bool ok)>;

    explicit Call(IngestCalls& owner);

    static Completion* Tag(Completion completion) { return new Completion(std::move(completion)); }
    static grpc::ByteBuffer Encode(const google::protobuf::MessageLite& message);

    absl::StatusOr<Caller> Authorize(Permission permission, const std::string& station = "");

    // Decodes what was received, if the caller may send it.
    absl::StatusOr<IngestRequest> TakeRequest();

    IngestCalls& owner_;
    // Counts the call in `live_calls_`. It is declared before the context so as to outlast it.
    std::shared_ptr<void> live_count_guard_;
    grpc::ServerContext context_;
    grpc::ByteBuffer received_;

    friend class IngestCalls;
  };

  // Each asks gRPC for one new call. When that call arrives, it asks for the next.
  void AcceptUnary();
  void AcceptStream();

  Service& service_;
  grpc::ServerCompletionQueue& queue_;
  Backend& backend_;
  Access& access_;
  Quota server_streams_{kMaxStreams, "streams"};
  Quota token_streams_{kMaxStreamsPerToken, "streams"};
  Quota station_streams_{kMaxStreamsPerStation, "streams"};
  std::vector<std::thread> threads_;

  Mutex mutex_;
  std::condition_variable_any call_ended_;
  int live_calls_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace forewarn
