#include "client/station/station_client.h"

#include <grpcpp/channel.h>

#include <deque>
#include <random>

#include "absl/strings/str_cat.h"
#include "client/station/spool.h"
#include "common/invalid.h"
#include "common/mutex.h"
#include "common/status_macros.h"
#include "forewarn/v1/service.grpc.pb.h"
#include "proto/grpc_status.h"
#include "proto/limits.h"
#include "proto/rules.h"
#include "proto/settings.h"

namespace forewarn {
namespace {

using std::chrono::milliseconds;
using Stream = grpc::ClientReaderWriter<v1::StreamSamplesRequest, v1::StreamSamplesResponse>;

constexpr milliseconds kFirstBackoff(100);
constexpr milliseconds kLongestBackoff(10'000);
constexpr std::chrono::seconds kCallTimeout(30);

// While this many batches await their acks, no more are sent, and new samples gather in the spool
// into a larger batch.
constexpr size_t kBatchesInFlight = 4;

// Leaves room in a message for the rest of the batch.
constexpr size_t kMaxSampleBytes = kMaxMessageBytes / 4;

v1::Batch EmptyBatch(const std::string& station, const Columns& columns) {
  v1::Batch batch;
  batch.set_station(station);
  batch.mutable_numeric_features()->Assign(columns.numeric.begin(), columns.numeric.end());
  batch.mutable_nominal_features()->Assign(columns.nominal.begin(), columns.nominal.end());
  return batch;
}

}  // namespace

// Streams the spool to the server on a thread of its own, and reconnects whenever the stream
// breaks.
class StationClient::Sender {
 public:
  Sender(StationOptions options, const std::shared_ptr<grpc::Channel>& channel,
         std::unique_ptr<Spool> spool)
      : options_(std::move(options)),
        columns_(Columns::Of(options_.features)),
        channel_(channel),
        stub_(channel),
        spool_(std::move(spool)),
        thread_([this](const std::stop_token& stop) { Run(stop); }) {}

  absl::Status Add(const v1::Sample& sample) {
    FOREWARN_RETURN_IF_ERROR(CheckSample(columns_, sample));
    if (sample.ByteSizeLong() > kMaxSampleBytes) {
      return Invalid("it is larger than the limit of 1 MiB");
    }
    return spool_->Append(sample);
  }

  absl::Status Flush(milliseconds timeout) {
    if (spool_->Drain(timeout)) return absl::OkStatus();
    const MutexLock lock(mutex_);
    return absl::DeadlineExceededError(absl::StrCat(
        "samples are still in the spool", last_error_.ok() ? "" : ": ", last_error_.message()));
  }

 private:
  // A batch that awaits its ack.
  struct SentBatch {
    // 0 for the empty batch that opens a stream.
    Spool::Segment segment = 0;
    std::shared_ptr<const v1::StreamSamplesRequest> request;
    // The copy of a segment that could not be read to its end; usually empty.
    std::string damaged;
  };

  void Run(const std::stop_token& stop) {
    std::minstd_rand random(std::random_device{}());
    while (true) {
      absl::Status error = ExplainHandshake(options_.connection.address, EnsureStation(stop));
      if (error.ok()) error = StreamUntilBroken(stop);
      if (stop.stop_requested()) return;
      if (options_.on_error) options_.on_error(error);
      SetLastError(error);
      // Jitter keeps the stations from all reconnecting at once after an outage.
      const double jitter = std::uniform_real_distribution(0.5, 1.0)(random);
      Pause(std::chrono::duration_cast<milliseconds>(backoff_ * jitter), stop);
      backoff_ = std::min(2 * backoff_, kLongestBackoff);
    }
  }

  void SetLastError(const absl::Status& error) {
    const MutexLock lock(mutex_);
    last_error_ = error;
  }

  // Waits on the channel instead of sleeping, because gRPC reconnects promptly only while some
  // thread waits on it.
  void Pause(milliseconds time, const std::stop_token& stop) {
    constexpr milliseconds kSlice(50);
    for (; time.count() > 0 && !stop.stop_requested(); time -= kSlice) {
      const auto end = std::chrono::system_clock::now() + kSlice;
      if (channel_->WaitForConnected(end)) std::this_thread::sleep_for(kSlice);
    }
  }

  template <typename Request, typename Response>
  absl::Status Call(grpc::Status (v1::ForewarnService::Stub::*method)(grpc::ClientContext*,
                                                                      const Request&, Response*),
                    const Request& request, Response& response, const std::stop_token& stop) {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + kCallTimeout);
    const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
    return FromGrpc((stub_.*method)(&context, request, &response));
  }

  absl::Status EnsureStation(const std::stop_token& stop) {
    v1::CreateStationRequest request;
    request.set_station(options_.station);
    request.mutable_features()->Assign(options_.features.begin(), options_.features.end());
    *request.mutable_settings() = options_.settings;
    v1::CreateStationResponse response;
    absl::Status status = Call(&v1::ForewarnService::Stub::CreateStation, request, response, stop);
    return absl::IsAlreadyExists(status) ? absl::OkStatus() : status;
  }

  absl::Status StreamUntilBroken(const std::stop_token& stop) {
    grpc::ClientContext context;
    const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
    const std::unique_ptr<Stream> stream = stub_.StreamSamples(&context);
    {
      const MutexLock lock(mutex_);
      in_flight_.clear();
    }
    absl::Status unreadable;
    std::jthread writer([&](const std::stop_token& broken) {
      unreadable = WriteSegments(*stream, broken);
      if (!unreadable.ok()) context.TryCancel();
    });
    absl::Status status;
    for (v1::StreamSamplesResponse response; status.ok() && stream->Read(&response);) {
      if (response.has_ack()) status = HandleAck(response.ack(), stop);
      if (response.has_checkpoint()) Report(response.checkpoint());
    }
    if (!status.ok()) context.TryCancel();
    writer.request_stop();
    writer.join();
    status.Update(unreadable);
    status.Update(FromGrpc(stream->Finish()));
    // Only acks count: a stream can end with OK and batches lost.
    return status.ok() ? absl::UnavailableError("the server ended the stream") : status;
  }

  absl::Status WriteSegments(Stream& stream, const std::stop_token& stop) {
    for (std::optional<Spool::Segment> segment = 0; segment;
         segment = spool_->Next(*segment, stop)) {
      const auto request = std::make_shared<v1::StreamSamplesRequest>();
      *request->mutable_batch() = EmptyBatch(options_.station, columns_);
      std::string damaged;
      if (*segment != 0) {
        FOREWARN_ASSIGN_OR_RETURN(damaged, spool_->Read(*segment, *request->mutable_batch()));
      }
      MutexLock lock(mutex_);
      in_flight_.push_back({*segment, request, damaged});
      lock.Unlock();
      if (!stream.Write(*request)) break;
      lock.Lock();
      changed_.wait(mutex_, stop, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
        return in_flight_.size() < kBatchesInFlight;
      });
    }
    return absl::OkStatus();
  }

  absl::Status HandleAck(const v1::Ack& ack, const std::stop_token& stop) {
    MutexLock lock(mutex_);
    if (in_flight_.empty()) return absl::InternalError("the server acked a batch never sent");
    const SentBatch sent = std::move(in_flight_.front());
    in_flight_.pop_front();
    changed_.notify_all();
    lock.Unlock();
    if (sent.segment == 0) return ReportCurrentVerdict(stop);

    const v1::Batch& batch = sent.request->batch();
    const auto in_batch = [&](const v1::Rejection& rejection) {
      return rejection.index() >= 0 && rejection.index() < batch.samples_size();
    };
    if (ack.accepted_count() + ack.duplicate_count() + ack.rejections_size() !=
            batch.samples_size() ||
        !std::ranges::all_of(ack.rejections(), in_batch)) {
      return absl::InternalError("the server's ack does not account for the batch");
    }
    if (options_.on_rejection) {
      std::ranges::for_each(ack.rejections(), std::ref(options_.on_rejection));
    }
    if (!sent.damaged.empty() && options_.on_error) {
      options_.on_error(
          absl::DataLossError(absl::StrCat(sent.damaged, " is damaged; only its first ",
                                           batch.samples_size(), " samples were sent")));
    }
    FOREWARN_RETURN_IF_ERROR(spool_->Acknowledge(sent.segment, batch, ack));
    backoff_ = kFirstBackoff;
    SetLastError(absl::OkStatus());
    return absl::OkStatus();
  }

  // Fetches the verdict that may have been issued while there was no stream.
  absl::Status ReportCurrentVerdict(const std::stop_token& stop) {
    if (!options_.on_checkpoint) return absl::OkStatus();
    v1::GetStationRequest request;
    request.set_station(options_.station);
    v1::GetStationResponse response;
    FOREWARN_RETURN_IF_ERROR(Call(&v1::ForewarnService::Stub::GetStation, request, response, stop));
    for (const v1::Checkpoint& checkpoint : response.station().checkpoints()) Report(checkpoint);
    // A verdict that was reported may have been withdrawn meanwhile.
    if (response.station().verdict_sample_count() == 0 && !last_reported_.empty()) {
      v1::Checkpoint none;
      none.set_verdict(response.station().verdict());
      none.set_message(response.station().message());
      Report(none);
    }
    return absl::OkStatus();
  }

  void Report(const v1::Checkpoint& checkpoint) {
    std::string summary = absl::StrCat(checkpoint.sample_count(), " ", checkpoint.message());
    if (!options_.on_checkpoint || summary == last_reported_) return;
    last_reported_ = std::move(summary);
    options_.on_checkpoint(checkpoint);
  }

  const StationOptions options_;
  const Columns columns_;
  const std::shared_ptr<grpc::Channel> channel_;
  v1::ForewarnService::Stub stub_;
  const std::unique_ptr<Spool> spool_;
  // These two need no lock, because only `thread_` uses them.
  milliseconds backoff_ = kFirstBackoff;
  std::string last_reported_;

  Mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<SentBatch> in_flight_ ABSL_GUARDED_BY(mutex_);
  absl::Status last_error_ ABSL_GUARDED_BY(mutex_);

  std::jthread thread_;
};

absl::StatusOr<std::unique_ptr<StationClient>> StationClient::Open(StationOptions options) {
  FOREWARN_RETURN_IF_ERROR(CheckName("the station's name", options.station));
  FOREWARN_RETURN_IF_ERROR(CheckFeatures(options.features));
  FOREWARN_RETURN_IF_ERROR(CheckSettings(options.settings));
  if (options.spool_directory.empty()) return Invalid("spool_directory is empty");
  FOREWARN_ASSIGN_OR_RETURN(const auto channel, OpenChannel(options.connection));
  const v1::Batch owner = EmptyBatch(options.station, Columns::Of(options.features));
  FOREWARN_ASSIGN_OR_RETURN(std::unique_ptr<Spool> spool,
                            Spool::Open(options.spool_directory, owner.SerializeAsString()));
  return std::unique_ptr<StationClient>(
      new StationClient(std::make_unique<Sender>(std::move(options), channel, std::move(spool))));
}

StationClient::StationClient(std::unique_ptr<Sender> sender) : sender_(std::move(sender)) {}

StationClient::~StationClient() = default;

absl::Status StationClient::Add(const v1::Sample& sample) { return sender_->Add(sample); }

absl::Status StationClient::Flush(milliseconds timeout) { return sender_->Flush(timeout); }

}  // namespace forewarn
