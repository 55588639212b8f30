#include <algorithm>
#include <deque>
#include <optional>

#include "common/invalid.h"
#include "common/mutex.h"
#include "common/status_macros.h"
#include "proto/grpc_status.h"
#include "proto/rules.h"
#include "server/rpc/ingest_calls.h"
#include "server/stations/api/backend.h"
#include "server/stations/api/progress.h"

namespace forewarn {
namespace {

// A stream is not read while this much awaits its ack, which slows a flood to the pace of the disk
// and stops a sender that reads no acks.
constexpr size_t kWindowBatches = 32;
constexpr size_t kWindowBytes = 1 << 20;

// A caller that reads slowly misses the older ones.
constexpr int kMaxUnsentCheckpoints = 4;

}  // namespace

// One call of StreamSamples, as a state machine. Its events come from gRPC, the ingest thread, the
// notifier and the revocation of its token.
class IngestCalls::StreamCall : public Call, public std::enable_shared_from_this<StreamCall> {
 public:
  explicit StreamCall(IngestCalls& owner) : Call(owner) {}

  static void Accept(IngestCalls& owner) {
    const auto call = std::make_shared<StreamCall>(owner);
    Completion* over = call->Then(&StreamCall::Finished);
    call->context_.AsyncNotifyWhenDone(over);
    owner.service_.RequestStreamSamples(&call->context_, &call->stream_, &owner.queue_,
                                        &owner.queue_, Tag([call, over](bool ok) {
                                          // gRPC never delivers `over` for a call that did not
                                          // begin.
                                          if (!ok) return delete over;
                                          Accept(call->owner_);
                                          call->Begin();
                                        }));
  }

 private:
  struct Outgoing {
    grpc::ByteBuffer bytes;
    bool is_ack;
  };

  // Handles an event: runs its handler under the lock, and then starts the operations that have
  // become possible.
  template <typename... Parameters, typename... Arguments>
  void Step(void (StreamCall::*handler)(Parameters...), Arguments&&... arguments) {
    const MutexLock lock(mutex_);
    (this->*handler)(std::forward<Arguments>(arguments)...);
    if (!finished_) Proceed();
  }

  // A tag that keeps the call alive until its operation ends, and then runs the handler.
  Completion* Then(void (StreamCall::*handler)(bool ok)) {
    return Tag([self = shared_from_this(), handler](bool ok) { self->Step(handler, ok); });
  }

  void Begin() {
    const absl::StatusOr<Caller> caller = Authorize(Permission::kWriteSomeStation);
    if (caller.ok()) {
      // The callback takes the lock, and runs at once if the token is already revoked.
      on_revocation_.emplace(caller->revoked, [weak = weak_from_this()] {
        if (const auto self = weak.lock()) self->Step(&StreamCall::Revoked);
      });
    }
    Step(&StreamCall::Opened, caller);
  }

  void Opened(const absl::StatusOr<Caller>& caller) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const absl::Status status = caller.ok() ? Admit(caller->token) : caller.status();
    if (!status.ok()) End(status);
  }

  void Finished(bool /*ok*/) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { finished_ = true; }

  absl::Status Admit(const v1::Token& token) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    // A station's token names the station, so its streams count even before they send a batch.
    if (!token.station().empty()) FOREWARN_RETURN_IF_ERROR(Serve(token.station()));
    if (!token.name().empty()) {
      FOREWARN_RETURN_IF_ERROR(Hold(owner_.token_streams_.Take("token", token.name())));
    }
    return Hold(owner_.server_streams_.Take("the server"));
  }

  // Ties the stream to the first station that is named.
  absl::Status Serve(const std::string& station) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (station == station_) return absl::OkStatus();
    if (!station_.empty()) return Invalid("this stream serves only station {}", Quoted(station_));
    station_ = station;
    return Hold(owner_.station_streams_.Take("station", station));
  }

  absl::Status Hold(const absl::StatusOr<Quota::Permit>& permit)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (permit.ok()) permits_.push_back(*permit);
    return permit.status();
  }

  // Nothing more is written, since a caller that does not read could keep the stream open with it.
  void Revoked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    revoked_ = true;
    outbox_.clear();
    End(UnknownToken());
    if (writing_) context_.TryCancel();
  }

  // The stream finishes with the first such status, once the acks owed have been written.
  void End(const absl::Status& status) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (!ending_) ending_ = status;
  }

  // Starts the next write and read. gRPC allows one of each at a time.
  void Proceed() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (closed_ && storing_ == 0 && !awaiting_checkpoints_) End(absl::OkStatus());
    if (!writing_ && !outbox_.empty()) {
      writing_ = std::move(outbox_.front());
      outbox_.pop_front();
      stream_.Write(writing_->bytes, Then(&StreamCall::Written));
    } else if (!writing_ && ending_ && storing_ == 0) {
      finished_ = true;
      stream_.Finish(ToGrpc(*ending_), Then(&StreamCall::Finished));
    }
    if (!reading_ && !closed_ && !ending_ && window_.size() < kWindowBatches &&
        window_bytes_ < kWindowBytes) {
      reading_ = true;
      stream_.Read(&received_, Then(&StreamCall::Received));
    }
  }

  void Received(bool ok) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    reading_ = false;
    if (!ok) {
      closed_ = true;
      RequestNotificationIfClosed();
    } else if (!ending_ && !finished_) {
      if (const absl::Status status = Submit(); !status.ok()) End(status);
    }
  }

  absl::Status Submit() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const size_t bytes = received_.Length();
    FOREWARN_ASSIGN_OR_RETURN(IngestRequest request, TakeRequest());
    FOREWARN_RETURN_IF_ERROR(Serve(request.decoded.batch.station()));
    if (subscription_ == nullptr) {
      const auto listener = [weak = weak_from_this()](const v1::Checkpoint* checkpoint) {
        if (const auto self = weak.lock()) self->Step(&StreamCall::Notified, checkpoint);
      };
      subscription_ = owner_.backend_.notifier.Subscribe(station_, listener);
    }
    awaiting_checkpoints_ |= request.wait_for_checkpoints;
    ++storing_;
    window_.push_back(bytes);
    window_bytes_ += bytes;
    auto done = [self = shared_from_this()](absl::StatusOr<v1::Ack> ack) {
      self->Step(&StreamCall::Stored, std::move(ack));
    };
    return owner_.backend_.ingest.Submit({std::move(request.decoded), bytes, stream_status_, done});
  }

  void Stored(absl::StatusOr<v1::Ack> ack) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    --storing_;
    if (!ack.ok()) return End(ack.status());
    if (revoked_) return;
    sample_count_ = ack->sample_count();
    v1::StreamSamplesResponse response;
    *response.mutable_ack() = *std::move(ack);
    outbox_.push_back({Encode(response), /*is_ack=*/true});
    RequestNotificationIfClosed();
  }

  void Written(bool ok) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    finished_ |= !ok;
    if (writing_->is_ack) {
      window_bytes_ -= window_.front();
      window_.pop_front();
    }
    writing_.reset();
  }

  bool OnlyCheckpointsRemain() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return awaiting_checkpoints_ && closed_ && storing_ == 0;
  }

  // Only a notification may end the wait for checkpoints. Checking here could find a checkpoint
  // stored that has not yet been sent, and end the stream without it.
  void RequestNotificationIfClosed() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (!OnlyCheckpointsRemain()) return;
    if (const absl::Status asked = RequestNotification(owner_.backend_, station_); !asked.ok())
      End(asked);
  }

  void Notified(const v1::Checkpoint* checkpoint) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (ending_ || finished_) return;
    if (checkpoint != nullptr) {
      if (std::ranges::count(outbox_, false, &Outgoing::is_ack) >= kMaxUnsentCheckpoints) {
        outbox_.erase(std::ranges::find(outbox_, false, &Outgoing::is_ack));
      }
      v1::StreamSamplesResponse response;
      *response.mutable_checkpoint() = *checkpoint;
      outbox_.push_back({Encode(response), /*is_ack=*/false});
    }
    if (!OnlyCheckpointsRemain()) return;
    const absl::StatusOr<Progress> progress =
        CheckProgress(owner_.backend_, station_, {.sample_count = sample_count_});
    if (!progress.ok() || *progress == Progress::kDone) {
      End(progress.status());
    } else if (*progress == Progress::kFailed) {
      End(absl::AbortedError("the samples are stored, but a checkpoint failed; see the station"));
    }
  }

  grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer> stream_{&context_};
  const Ingest::StreamStatus stream_status_ = std::make_shared<absl::Status>();
  std::optional<std::stop_callback<std::function<void()>>> on_revocation_;

  Mutex mutex_;
  std::vector<Quota::Permit> permits_ ABSL_GUARDED_BY(mutex_);
  // Empty until a token or the first batch names it.
  std::string station_ ABSL_GUARDED_BY(mutex_);
  // Null until the first batch.
  Notifier::Subscription subscription_ ABSL_GUARDED_BY(mutex_);
  // The sizes of the batches whose acks are not yet written, and how many are not yet stored.
  std::deque<size_t> window_ ABSL_GUARDED_BY(mutex_);
  size_t window_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  int storing_ ABSL_GUARDED_BY(mutex_) = 0;
  int sample_count_ ABSL_GUARDED_BY(mutex_) = 0;
  std::deque<Outgoing> outbox_ ABSL_GUARDED_BY(mutex_);
  std::optional<Outgoing> writing_ ABSL_GUARDED_BY(mutex_);
  std::optional<absl::Status> ending_ ABSL_GUARDED_BY(mutex_);
  bool reading_ ABSL_GUARDED_BY(mutex_) = false;
  // Whether the caller has closed its side.
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  bool awaiting_checkpoints_ ABSL_GUARDED_BY(mutex_) = false;
  bool revoked_ ABSL_GUARDED_BY(mutex_) = false;
  // Once set, no operation starts.
  bool finished_ ABSL_GUARDED_BY(mutex_) = false;
};

void IngestCalls::AcceptStream() { StreamCall::Accept(*this); }

}  // namespace forewarn
