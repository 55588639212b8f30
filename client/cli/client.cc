#include "client/cli/client.h"

#include <fmt/core.h>
#include <grpcpp/channel.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <utility>

#include "client/cli/progress.h"
#include "client/files/parse/source.h"
#include "client/files/parse/text.h"
#include "client/station/channel.h"
#include "common/invalid.h"
#include "forewarn/v1/service.grpc.pb.h"
#include "proto/grpc_status.h"
#include "proto/limits.h"

namespace forewarn::cli {
namespace {

using Stub = v1::ForewarnService::Stub;

// Monitoring wants a quick answer even from a server that hangs; a write may wait for a slow disk.
constexpr double kReadSeconds = 10;
constexpr double kWriteSeconds = 300;

absl::StatusOr<std::string> ReadToken(const ConnectionOptions& options) {
  if (options.token_file.empty()) {
    const char* token = std::getenv("FOREWARN_TOKEN");
    return token == nullptr ? "" : token;
  }
  absl::StatusOr<std::string> token = ReadBytes(options.token_file);
  if (token.ok()) return std::string(Trim(*token));
  return Invalid("--token-file {}: {}", options.token_file, std::string{token.status().message()});
}

// Whether the same call may work later, as after a restart of the server.
bool MayPass(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsCancelled(status) ||
         absl::IsResourceExhausted(status) || absl::IsInternal(status) || absl::IsUnknown(status);
}

}  // namespace

class Client::Transport {
 public:
  Transport(const std::shared_ptr<grpc::Channel>& channel, const ConnectionOptions& options,
            std::shared_ptr<void> local_service)
      : local_service_(std::move(local_service)),
        channel_(channel),
        stub_(v1::ForewarnService::NewStub(channel)),
        address_(WithDefaultPort(options.address)),
        timeout_seconds_(options.timeout_seconds) {}

  Stub& stub() const { return *stub_; }

  // gRPC reconnects promptly only while some thread waits on the channel.
  void WaitUntilConnected(std::chrono::seconds at_most) const {
    channel_->WaitForConnected(std::chrono::system_clock::now() + at_most);
  }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const Request& request, double seconds = kReadSeconds) const {
    grpc::ClientContext context;
    SetDeadline(context, seconds);
    Response response;
    FOREWARN_RETURN_IF_ERROR(Explain((stub().*method)(&context, request, &response)));
    return response;
  }

  // --timeout replaces the given seconds. With neither, the call may take as long as it needs.
  void SetDeadline(grpc::ClientContext& context, std::optional<double> seconds = {}) const {
    if (timeout_seconds_) seconds = timeout_seconds_;
    if (local_service_ != nullptr || !seconds) return;
    context.set_deadline(std::chrono::system_clock::now() +
                         std::chrono::milliseconds(static_cast<int64_t>(1000 * *seconds)));
  }

  // For a call that takes a stream, and may take minutes.
  template <typename Request, typename Response>
  absl::StatusOr<Response> Send(
      std::unique_ptr<grpc::ClientWriter<Request>> (Stub::*method)(grpc::ClientContext*, Response*),
      std::span<const Request> requests) const {
    grpc::ClientContext context;
    SetDeadline(context);
    Response response;
    const auto writer = (stub().*method)(&context, &response);
    for (const Request& request : requests) {
      if (!writer->Write(request)) break;
    }
    writer->WritesDone();
    FOREWARN_RETURN_IF_ERROR(Explain(writer->Finish()));
    return response;
  }

  // For a call that gives a file in chunks. Fails unless all of them came.
  template <typename Request, typename Response, typename Take>
  absl::Status Download(std::unique_ptr<grpc::ClientReader<Response>> (Stub::*method)(
                            grpc::ClientContext*, const Request&),
                        const Request& request, Take take) const {
    grpc::ClientContext context;
    SetDeadline(context);
    const auto reader = (stub().*method)(&context, request);
    Response response;
    absl::Status written;
    int64_t received = 0;
    int64_t total = 0;
    while (written.ok() && reader->Read(&response)) {
      written = take(response);
      received += std::ssize(response.chunk());
      total = std::max(total, response.total_bytes());
    }
    if (!written.ok()) context.TryCancel();
    written.Update(Explain(reader->Finish()));
    if (written.ok() && (received == 0 || received != total)) {
      return absl::DataLossError(
          fmt::format("only {} of {} bytes came; try again", received, total));
    }
    return written;
  }

  absl::Status Explain(const grpc::Status& status) const {
    const absl::StatusCode code = FromGrpc(status).code();
    const std::string& message = status.error_message();
    switch (code) {
      case absl::StatusCode::kUnavailable:
        if (absl::Status dates = ExplainHandshake(address_, FromGrpc(status));
            dates != FromGrpc(status)) {
          return {code, fmt::format("no secure connection to {}: {}", address_,
                                    std::string{dates.message()})};
        }
        return {code, ExplainUnavailable(message)};
      case absl::StatusCode::kDeadlineExceeded:
        return {code, fmt::format("the server at {} did not answer in time. See whether it is "
                                  "running well, or allow longer with --timeout",
                                  address_)};
      case absl::StatusCode::kUnauthenticated:
        return {code, message + ". Give a valid token with --token-file or FOREWARN_TOKEN"};
      case absl::StatusCode::kUnimplemented:
        return {code, fmt::format("what answers at {} is not a Forewarn server of this version; "
                                  "check --server",
                                  address_)};
      default:
        return FromGrpc(status);
    }
  }

 private:
  // gRPC puts the cause only in its message.
  std::string ExplainUnavailable(const std::string& message) const {
    const auto mentions = [&message](const char* text) {
      return message.find(text) != std::string::npos;
    };
    if (mentions("Connection refused")) {
      return fmt::format(
          "no server is running at {}. Start one with `forewarn-server`, name another with "
          "--server, or judge a file without one: `forewarn analyze FILE`",
          address_);
    }
    if (mentions("Ssl") || mentions("Peer name") || mentions("Handshake")) {
      return fmt::format(
          "no secure connection to {} ({}). Give the server's certificate with --certificate, "
          "and use a name that the certificate lists",
          address_, message);
    }
    if (mentions("failed to connect") || mentions("DNS")) {
      return fmt::format(
          "cannot reach a server at {} ({}). Check --server; a server with TLS also needs "
          "--certificate. If both are right, see the server's log",
          address_, message);
    }
    return fmt::format("the server at {} is unavailable ({}); try again", address_, message);
  }

  std::shared_ptr<void> local_service_;
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<Stub> stub_;
  std::string address_;
  std::optional<double> timeout_seconds_;
};

absl::StatusOr<Client> Client::Connect(const ConnectionOptions& options) {
  // Failures are explained by their status; gRPC's own log would only bury that.
  setenv("GRPC_VERBOSITY", "NONE", /*replace=*/0);
  FOREWARN_ASSIGN_OR_RETURN(const std::string token, ReadToken(options));
  FOREWARN_ASSIGN_OR_RETURN(const auto channel,
                            OpenChannel({options.address, options.certificate_file, token}));
  return Client(std::make_shared<Transport>(channel, options, nullptr));
}

Client Client::InProcess(const std::shared_ptr<grpc::Channel>& channel,
                         std::shared_ptr<void> service) {
  return Client(std::make_shared<Transport>(channel, ConnectionOptions(), std::move(service)));
}

#define FOREWARN_DEFINE_CALL(Method, seconds)                                                   \
  absl::StatusOr<v1::Method##Response> Client::Call(const v1::Method##Request& request) const { \
    return transport_->Call(&Stub::Method, request, seconds);                                   \
  }

FOREWARN_DEFINE_CALL(CreateStation, kWriteSeconds)
FOREWARN_DEFINE_CALL(GetStation, kReadSeconds)
FOREWARN_DEFINE_CALL(ListStations, kReadSeconds)
FOREWARN_DEFINE_CALL(UpdateStation, kWriteSeconds)
FOREWARN_DEFINE_CALL(DeleteStation, kWriteSeconds)
FOREWARN_DEFINE_CALL(AddSamples, kWriteSeconds)
FOREWARN_DEFINE_CALL(CorrectSamples, kWriteSeconds)
FOREWARN_DEFINE_CALL(ListSamples, kWriteSeconds)
FOREWARN_DEFINE_CALL(ListSampleChanges, kReadSeconds)
FOREWARN_DEFINE_CALL(ListStationChanges, kReadSeconds)
FOREWARN_DEFINE_CALL(ListCheckpoints, kReadSeconds)
FOREWARN_DEFINE_CALL(WaitForCheckpoints, kWriteSeconds)
FOREWARN_DEFINE_CALL(ListVerdicts, kReadSeconds)
FOREWARN_DEFINE_CALL(RankFeatures, kReadSeconds)
FOREWARN_DEFINE_CALL(CompareLearners, kReadSeconds)
FOREWARN_DEFINE_CALL(Predict, kWriteSeconds)
FOREWARN_DEFINE_CALL(GetCalibration, kReadSeconds)
FOREWARN_DEFINE_CALL(ListCalibrations, kReadSeconds)
FOREWARN_DEFINE_CALL(ActivateCalibration, kWriteSeconds)
FOREWARN_DEFINE_CALL(CreateToken, kWriteSeconds)
FOREWARN_DEFINE_CALL(ListTokens, kReadSeconds)
FOREWARN_DEFINE_CALL(RevokeToken, kWriteSeconds)

absl::StatusOr<v1::CreateCalibrationResponse> Client::Call(
    std::span<const v1::CreateCalibrationRequest> requests) const {
  return transport_->Send(&Stub::CreateCalibration, requests);
}

absl::StatusOr<v1::ValidateResponse> Client::Call(
    std::span<const v1::ValidateRequest> requests) const {
  return transport_->Send(&Stub::Validate, requests);
}

absl::StatusOr<v1::SuggestSamplesResponse> Client::Call(
    std::span<const v1::SuggestSamplesRequest> requests) const {
  return transport_->Send(&Stub::SuggestSamples, requests);
}

absl::Status Client::Backup(const std::function<absl::Status(const std::string&)>& write) const {
  return transport_->Download(&Stub::Backup, v1::BackupRequest(),
                              [&](const v1::BackupResponse& part) { return write(part.chunk()); });
}

absl::StatusOr<v1::Promise> Client::ExportModel(
    const v1::ExportModelRequest& request,
    const std::function<absl::Status(const std::string&)>& write) const {
  v1::Promise promise;
  FOREWARN_RETURN_IF_ERROR(
      transport_->Download(&Stub::ExportModel, request, [&](const v1::ExportModelResponse& part) {
        if (part.has_promise()) promise = part.promise();
        return write(part.chunk());
      }));
  return promise;
}

absl::Status Client::FollowVerdicts(
    const std::string& station, const std::function<absl::Status(const v1::VerdictChange&)>& visit,
    const std::function<void(const absl::Status&)>& on_break) const {
  // This finds a wrong address, token or name in the usual time; the watch has no deadline.
  v1::ListStationsRequest first_station;
  first_station.set_page_size(1);
  FOREWARN_RETURN_IF_ERROR(station.empty() ? Call(first_station).status()
                                           : GetStation(station).status());
  auto request = About<v1::WatchVerdictsRequest>(station);
  for (absl::Status told;; std::this_thread::sleep_for(std::chrono::milliseconds(250))) {
    transport_->WaitUntilConnected(std::chrono::seconds(5));
    grpc::ClientContext context;
    const auto reader = transport_->stub().WatchVerdicts(&context, request);
    for (v1::WatchVerdictsResponse response; reader->Read(&response); told = absl::OkStatus()) {
      for (const v1::VerdictChange& change : response.changes()) {
        FOREWARN_RETURN_IF_ERROR(visit(change));
      }
      request.set_resume_token(response.resume_token());
    }
    absl::Status end = transport_->Explain(reader->Finish());
    if (!MayPass(end)) return end;
    if (std::exchange(told, end) != end) on_break(end);
  }
}

absl::StatusOr<v1::Station> Client::GetStation(const std::string& name) const {
  absl::StatusOr<v1::GetStationResponse> response = Call(About<v1::GetStationRequest>(name));
  if (response.ok()) return std::move(*response->mutable_station());
  if (!absl::IsNotFound(response.status())) return response.status();
  return absl::NotFoundError(std::string{response.status().message()} +
                             ". `forewarn status` lists the stations");
}

absl::StatusOr<v1::Station> Client::GetFullStation(const std::string& name) const {
  FOREWARN_ASSIGN_OR_RETURN(v1::Station station, GetStation(name));
  FOREWARN_ASSIGN_OR_RETURN(auto list, List(About<v1::ListCheckpointsRequest>(name)));
  station.mutable_checkpoints()->Swap(list.mutable_checkpoints());
  FOREWARN_ASSIGN_OR_RETURN(auto issued, List(About<v1::ListVerdictsRequest>(name)));
  station.mutable_issued_verdicts()->Swap(issued.mutable_verdicts());
  // A server that is too busy for this still has all the rest to show.
  if (const auto ranked = Call(About<v1::RankFeaturesRequest>(name));
      ranked.ok() && ranked->has_ranking()) {
    *station.mutable_feature_ranking() = ranked->ranking();
  }
  return station;
}

absl::StatusOr<v1::Station> Client::Wait(const std::string& name, bool verdict_only) const {
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station before, GetStation(name));
  const int due = before.sample_count() / kCheckpointStep * kCheckpointStep;
  Progress progress("Measuring learners", due);
  auto request = About<v1::WaitForCheckpointsRequest>(name);
  request.set_timeout_seconds(0.5);
  request.set_verdict_only(verdict_only);
  while (true) {
    FOREWARN_ASSIGN_OR_RETURN(v1::WaitForCheckpointsResponse response, Call(request));
    const v1::Station& station = response.station();
    if (station.checkpoint_state() == v1::CHECKPOINT_STATE_FAILED) {
      return absl::InternalError(fmt::format(
          "a checkpoint failed: {}. The samples and settings are stored; see the server's log",
          station.failure()));
    }
    // Samples that others send meanwhile must not keep this waiting.
    const int reached = station.verdict_outdated() ? 0 : station.verdict_sample_count();
    if (response.done() ||
        (verdict_only && reached >= due && station.sample_count() > before.sample_count())) {
      return station;
    }
    progress.Update(reached);
  }
}

}  // namespace forewarn::cli
