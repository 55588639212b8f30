#include "server/rpc/ingest_calls.h"

#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/grpc_status.h"
#include "server/stations/api/backend.h"
#include "server/stations/api/station_calls.h"

namespace forewarn {
namespace {

// Two, so that decoding a large batch delays no other stream.
constexpr int kThreads = 2;

}  // namespace

IngestCalls::Call::Call(IngestCalls& owner) : owner_(owner) {
  live_count_guard_ = std::shared_ptr<void>(nullptr, [&owner](void*) {
    const MutexLock ending(owner.mutex_);
    if (--owner.live_calls_ == 0) owner.call_ended_.notify_all();
  });
  const MutexLock lock(owner.mutex_);
  ++owner.live_calls_;
}

grpc::ByteBuffer IngestCalls::Call::Encode(const google::protobuf::MessageLite& message) {
  const grpc::Slice bytes(message.SerializeAsString());
  return {&bytes, 1};
}

absl::StatusOr<Caller> IngestCalls::Call::Authorize(Permission permission,
                                                    const std::string& station) {
  return owner_.access_.Authorize(AuthorizationOf(context_), permission, station);
}

absl::StatusOr<IngestRequest> IngestCalls::Call::TakeRequest() {
  FOREWARN_RETURN_IF_ERROR(Authorize(Permission::kWriteSomeStation).status());
  grpc::Slice bytes;
  if (!received_.Valid() || !received_.DumpToSingleSlice(&bytes).ok()) {
    return Invalid("the request cannot be read");
  }
  received_.Clear();
  FOREWARN_ASSIGN_OR_RETURN(
      IngestRequest request,
      DecodeIngestRequest({reinterpret_cast<const char*>(bytes.begin()), bytes.size()}));
  FOREWARN_RETURN_IF_ERROR(
      Authorize(Permission::kWriteStation, request.decoded.batch.station()).status());
  return request;
}

// One call of AddSamples.
class IngestCalls::UnaryCall : public Call, public std::enable_shared_from_this<UnaryCall> {
 public:
  explicit UnaryCall(IngestCalls& owner) : Call(owner) {}

  static void Accept(IngestCalls& owner) {
    const auto call = std::make_shared<UnaryCall>(owner);
    owner.service_.RequestAddSamples(&call->context_, &call->received_, &call->responder_,
                                     &owner.queue_, &owner.queue_, Tag([call](bool ok) {
                                       if (!ok) return;
                                       Accept(call->owner_);
                                       if (absl::Status status = call->Submit(); !status.ok()) {
                                         call->Answer(std::move(status), "");
                                       }
                                     }));
  }

 private:
  absl::Status Submit() {
    const size_t bytes = received_.Length();
    FOREWARN_ASSIGN_OR_RETURN(IngestRequest request, TakeRequest());
    auto done = [self = shared_from_this(), station = request.decoded.batch.station()](
                    absl::StatusOr<v1::Ack> ack) { self->Answer(std::move(ack), station); };
    return owner_.backend_.ingest.Submit({std::move(request.decoded), bytes, nullptr, done});
  }

  void Answer(absl::StatusOr<v1::Ack> ack, const std::string& name) {
    Completion* release = Tag([self = shared_from_this()](bool) {});
    if (!ack.ok()) return responder_.FinishWithError(ToGrpc(ack.status()), release);
    v1::AddSamplesResponse response;
    *response.mutable_ack() = *std::move(ack);
    // The samples are stored, and the caller must hear so even if the verdict cannot be read.
    if (v1::Station station; GetStationSummary(owner_.backend_, name, station).ok()) {
      response.set_verdict(station.verdict());
      response.set_message(station.message());
    }
    responder_.Finish(Encode(response), grpc::Status::OK, release);
  }

  grpc::ServerAsyncResponseWriter<grpc::ByteBuffer> responder_{&context_};
};

void IngestCalls::AcceptUnary() { UnaryCall::Accept(*this); }

IngestCalls::IngestCalls(Service& service, grpc::ServerCompletionQueue& queue, Backend& backend,
                         Access& access)
    : service_(service), queue_(queue), backend_(backend), access_(access) {
  for (int i = 0; i < kThreads; ++i) {
    AcceptUnary();
    AcceptStream();
    threads_.emplace_back([this] {
      void* tag = nullptr;
      for (bool ok = false; queue_.Next(&tag, &ok);) {
        (*std::unique_ptr<Call::Completion>(static_cast<Call::Completion*>(tag)))(ok);
        // Batches then stay with gRPC, whose flow control holds the senders back.
        backend_.ingest.WaitForRoom();
      }
    });
  }
}

IngestCalls::~IngestCalls() {
  {
    MutexLock lock(mutex_);
    call_ended_.wait(mutex_,
                     [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return live_calls_ == 0; });
  }
  queue_.Shutdown();
  for (std::thread& thread : threads_) thread.join();
}

}  // namespace forewarn
