#include "server/rpc/service.h"

#include <future>

#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/grpc_status.h"
#include "proto/limits.h"
#include "server/rpc/access.h"
#include "server/rpc/quota.h"
#include "server/stations/api/backend.h"
#include "server/stations/api/calibration_calls.h"
#include "server/stations/api/checkpoint_calls.h"
#include "server/stations/api/classifier_calls.h"
#include "server/stations/api/requests.h"
#include "server/stations/api/sample_calls.h"
#include "server/stations/api/station_calls.h"
#include "server/stations/api/suggestion_calls.h"
#include "server/stations/api/verdict_watch.h"
#include "server/stations/memory/allocation.h"

namespace forewarn {
namespace {

using Context = grpc::ServerContext;

// Only reflection needs the service's descriptor, so the linker would leave it out.
[[gnu::used]] const auto* const keep_descriptor = &descriptor_table_forewarn_2fv1_2fservice_2eproto;

// Enough for the records of a few hundred data sets.
constexpr size_t kMaxCalibrationRequestBytes = 256 << 20;

// A ranking yields to acks, but someone is waiting for it.
constexpr int kRankingNiceness = 2;

// Runs long work on another thread, and stops it if the call is cancelled.
template <typename Work>
auto UntilCancelled(Context* context, Work work) {
  std::stop_source stop;
  auto result = std::async(std::launch::async, work, stop.get_token());
  while (result.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    if (context->IsCancelled()) stop.request_stop();
  }
  return result.get();
}

// Cancels the call as soon as its token is revoked. A check between steps would not do, because the
// call may be blocked on a caller who neither sends nor reads.
auto CancelOnRevocation(Context* context, const Caller& caller) {
  return std::stop_callback(caller.revoked, [context] { context->TryCancel(); });
}

// Fails if the caller of a long call has gone, or its token has been revoked.
absl::Status StillWanted(Context* context, const Caller& caller) {
  if (caller.revoked.stop_requested()) return UnknownToken();
  return context->IsCancelled() ? absl::CancelledError("cancelled") : absl::OkStatus();
}

template <typename Response>
auto SendingTo(grpc::ServerWriter<Response>* writer) {
  return [writer](const Response& response) {
    return writer->Write(response) ? absl::OkStatus() : absl::CancelledError("cancelled");
  };
}

auto Abandoned(Context* context, const Caller& caller) {
  return [context, &caller] { return !StillWanted(context, caller).ok(); };
}

absl::StatusOr<v1::CreateCalibrationRequest> ReadParts(
    grpc::ServerReader<v1::CreateCalibrationRequest>& reader) {
  v1::CreateCalibrationRequest whole;
  size_t bytes = 0;
  FOREWARN_RETURN_IF_ERROR(ForEachRequest(
      v1::CreateCalibrationRequest(), [&](auto& part) { return reader.Read(&part); },
      [&](const v1::CreateCalibrationRequest& part) {
        bytes += part.ByteSizeLong();
        if (bytes > kMaxCalibrationRequestBytes)
          return Invalid("the records exceed the limit of 256 MiB");
        whole.MergeFrom(part);
        return absl::OkStatus();
      }));
  return whole;
}

class Handlers final : public Service {
 public:
  Handlers(Backend& backend, Access& access) : backend_(backend), access_(access) {}

  grpc::Status CreateStation(Context* context, const v1::CreateStationRequest* request,
                             v1::CreateStationResponse* response) override {
    return Authorized(context, Permission::kWriteStation, request->station(),
                      [&] { return forewarn::CreateStation(backend_, *request, *response); });
  }

  grpc::Status GetStation(Context* context, const v1::GetStationRequest* request,
                          v1::GetStationResponse* response) override {
    return Authorized(context, Permission::kReadStation, request->station(), [&] {
      return forewarn::GetStation(backend_, request->station(), *response->mutable_station());
    });
  }

  grpc::Status ListStations(Context* context, const v1::ListStationsRequest* request,
                            v1::ListStationsResponse* response) override {
    return AuthorizedAs(context, Permission::kAnyToken, "", [&](const Caller& caller) {
      const v1::Token& token = caller.token;
      if (token.role() != v1::ROLE_STATION) {
        return forewarn::ListStations(backend_, *request, *response);
      }
      absl::Status status = GetStationSummary(backend_, token.station(), *response->add_stations());
      if (!absl::IsNotFound(status)) return status;
      response->clear_stations();
      return absl::OkStatus();
    });
  }

  grpc::Status UpdateStation(Context* context, const v1::UpdateStationRequest* request,
                             v1::UpdateStationResponse* response) override {
    return AuthorizedAs(
        context, Permission::kWriteStation, request->station(), [&](const Caller& caller) {
          return forewarn::UpdateStation(backend_, *request, *response, caller.token.name());
        });
  }

  grpc::Status ListStationChanges(Context* context, const v1::ListStationChangesRequest* request,
                                  v1::ListStationChangesResponse* response) override {
    return Authorized(context, Permission::kReadStation, request->station(),
                      [&] { return forewarn::ListStationChanges(backend_, *request, *response); });
  }

  grpc::Status DeleteStation(Context* context, const v1::DeleteStationRequest* request,
                             v1::DeleteStationResponse* /*response*/) override {
    return Authorized(context, Permission::kManage, "",
                      [&] { return forewarn::DeleteStation(backend_, request->station()); });
  }

  grpc::Status CorrectSamples(Context* context, const v1::CorrectSamplesRequest* request,
                              v1::CorrectSamplesResponse* response) override {
    return AuthorizedAs(
        context, Permission::kWriteStation, request->station(), [&](const Caller& caller) {
          return forewarn::CorrectSamples(backend_, *request, *response, caller.token.name());
        });
  }

  grpc::Status ListSamples(Context* context, const v1::ListSamplesRequest* request,
                           v1::ListSamplesResponse* response) override {
    return Authorized(context, Permission::kReadStation, request->station(),
                      [&] { return forewarn::ListSamples(backend_, *request, *response); });
  }

  grpc::Status ListSampleChanges(Context* context, const v1::ListSampleChangesRequest* request,
                                 v1::ListSampleChangesResponse* response) override {
    return Authorized(context, Permission::kReadStation, request->station(),
                      [&] { return forewarn::ListSampleChanges(backend_, *request, *response); });
  }

  grpc::Status ListCheckpoints(Context* context, const v1::ListCheckpointsRequest* request,
                               v1::ListCheckpointsResponse* response) override {
    return Authorized(context, Permission::kReadStation, request->station(),
                      [&] { return forewarn::ListCheckpoints(backend_, *request, *response); });
  }

  grpc::Status ListVerdicts(Context* context, const v1::ListVerdictsRequest* request,
                            v1::ListVerdictsResponse* response) override {
    return Authorized(context, Permission::kReadStation, request->station(),
                      [&] { return forewarn::ListVerdicts(backend_, *request, *response); });
  }

  grpc::Status WatchVerdicts(Context* context, const v1::WatchVerdictsRequest* request,
                             grpc::ServerWriter<v1::WatchVerdictsResponse>* writer) override {
    return AuthorizedAs(
        context, Permission::kReadStation, request->station(), [&](const Caller& caller) {
          const auto cancel = CancelOnRevocation(context, caller);
          return forewarn::WatchVerdicts(backend_, *request, SendingTo(writer),
                                         [&] { return StillWanted(context, caller); });
        });
  }

  grpc::Status CompareLearners(Context* context, const v1::CompareLearnersRequest* request,
                               v1::CompareLearnersResponse* response) override {
    return Authorized(context, Permission::kReadStation, request->station(),
                      [&] { return forewarn::CompareLearners(backend_, *request, *response); });
  }

  grpc::Status RankFeatures(Context* context, const v1::RankFeaturesRequest* request,
                            v1::RankFeaturesResponse* response) override {
    return Authorized(context, Permission::kReadStation, request->station(), [&] {
      return UntilCancelled(context, [&](const std::stop_token& stop) {
        if (backend_.scheduling.lower_priority) LowerThreadPriority(kRankingNiceness);
        return backend_.rankings.Get(backend_, request->station(), *response, stop);
      });
    });
  }

  grpc::Status WaitForCheckpoints(Context* context, const v1::WaitForCheckpointsRequest* request,
                                  v1::WaitForCheckpointsResponse* response) override {
    return AuthorizedAs(context, Permission::kReadStation, request->station(),
                        [&](const Caller& caller) {
                          FOREWARN_RETURN_IF_ERROR(forewarn::WaitForCheckpoints(
                              backend_, *request, *response, Abandoned(context, caller)));
                          return StillWanted(context, caller);
                        });
  }

  grpc::Status Predict(Context* context, const v1::PredictRequest* request,
                       v1::PredictResponse* response) override {
    return AuthorizedAs(
        context, Permission::kReadStation, request->batch().station(), [&](const Caller& caller) {
          return forewarn::Predict(backend_, *request, *response, Abandoned(context, caller));
        });
  }

  grpc::Status Validate(Context* context, grpc::ServerReader<v1::ValidateRequest>* reader,
                        v1::ValidateResponse* response) override {
    return AuthorizedStream(context, Permission::kReadStation, *reader,
                            [&](const v1::ValidateRequest& first, auto read, auto abandoned) {
                              return forewarn::Validate(backend_, first, read, *response,
                                                        abandoned);
                            });
  }

  grpc::Status SuggestSamples(Context* context,
                              grpc::ServerReader<v1::SuggestSamplesRequest>* reader,
                              v1::SuggestSamplesResponse* response) override {
    return AuthorizedStream(context, Permission::kWriteStation, *reader,
                            [&](const v1::SuggestSamplesRequest& first, auto read, auto abandoned) {
                              return forewarn::SuggestSamples(backend_, first, read, *response,
                                                              abandoned);
                            });
  }

  grpc::Status ExportModel(Context* context, const v1::ExportModelRequest* request,
                           grpc::ServerWriter<v1::ExportModelResponse>* writer) override {
    return AuthorizedAs(context, Permission::kReadStation, request->station(),
                        [&](const Caller& caller) {
                          const auto cancel = CancelOnRevocation(context, caller);
                          return forewarn::ExportModel(backend_, *request, SendingTo(writer),
                                                       Abandoned(context, caller));
                        });
  }

  grpc::Status CreateCalibration(Context* context,
                                 grpc::ServerReader<v1::CreateCalibrationRequest>* reader,
                                 v1::CreateCalibrationResponse* response) override {
    return AuthorizedAs(
        context, Permission::kManage, "", [&](const Caller& caller) -> absl::Status {
          const auto cancel = CancelOnRevocation(context, caller);
          FOREWARN_ASSIGN_OR_RETURN(v1::CreateCalibrationRequest whole, ReadParts(*reader));
          const auto fit = [&](const std::stop_token& stop) {
            if (backend_.scheduling.lower_priority)
              LowerThreadPriority(Scheduler::kLongWorkNiceness);
            return FitRequested(backend_, std::move(whole), stop);
          };
          FOREWARN_ASSIGN_OR_RETURN(const v1::Calibration calibration,
                                    UntilCancelled(context, fit));
          FOREWARN_RETURN_IF_ERROR(StillWanted(context, caller));
          return StoreCalibration(backend_, calibration, *response);
        });
  }

  grpc::Status GetCalibration(Context* context, const v1::GetCalibrationRequest* request,
                              v1::GetCalibrationResponse* response) override {
    return Authorized(context, Permission::kReadAll, "", [&] {
      return forewarn::GetCalibration(backend_, request->version(),
                                      *response->mutable_calibration());
    });
  }

  grpc::Status ListCalibrations(Context* context, const v1::ListCalibrationsRequest* request,
                                v1::ListCalibrationsResponse* response) override {
    return Authorized(context, Permission::kReadAll, "",
                      [&] { return forewarn::ListCalibrations(backend_, *request, *response); });
  }

  grpc::Status ActivateCalibration(Context* context, const v1::ActivateCalibrationRequest* request,
                                   v1::ActivateCalibrationResponse* /*response*/) override {
    return Authorized(context, Permission::kManage, "",
                      [&] { return forewarn::ActivateCalibration(backend_, request->version()); });
  }

  grpc::Status CreateToken(Context* context, const v1::CreateTokenRequest* request,
                           v1::CreateTokenResponse* response) override {
    return Authorized(context, Permission::kManage, "",
                      [&] { return access_.Create(*request, *response); });
  }

  grpc::Status ListTokens(Context* context, const v1::ListTokensRequest* request,
                          v1::ListTokensResponse* response) override {
    return Authorized(context, Permission::kManage, "",
                      [&] { return access_.List(*request, *response); });
  }

  grpc::Status RevokeToken(Context* context, const v1::RevokeTokenRequest* request,
                           v1::RevokeTokenResponse* /*response*/) override {
    return Authorized(context, Permission::kManage, "",
                      [&] { return access_.Revoke(request->name()); });
  }

  grpc::Status Backup(Context* context, const v1::BackupRequest* /*request*/,
                      grpc::ServerWriter<v1::BackupResponse>* writer) override {
    const auto send = SendingTo(writer);
    return AuthorizedAs(context, Permission::kManage, "", [&](const Caller& caller) {
      const auto cancel = CancelOnRevocation(context, caller);
      return UntilCancelled(
          context, [&](const std::stop_token& stop) { return backend_.backups.Send(send, stop); });
    });
  }

 private:
  grpc::Status AuthorizedAs(Context* context, Permission permission, const std::string& station,
                            absl::FunctionRef<absl::Status(const Caller&)> call) {
    const absl::StatusOr<Caller> caller =
        access_.Authorize(AuthorizationOf(*context), permission, station);
    if (!caller.ok()) return ToGrpc(caller.status());
    const std::string& token = caller->token.name();
    const absl::StatusOr<Quota::Permit> permit =
        !token.empty() ? calls_.Take("token", token)
                       : calls_.Take(station.empty() ? "the server" : "station", station);
    if (!permit.ok()) return ToGrpc(permit.status());
    const absl::StatusOr<Quota::Permit> thread = threads_.Take("the server");
    return ToGrpc(thread.ok() ? call(*caller) : thread.status());
  }

  grpc::Status Authorized(Context* context, Permission permission, const std::string& station,
                          absl::FunctionRef<absl::Status()> call) {
    return AuthorizedAs(context, permission, station, [&](const Caller&) { return call(); });
  }

  // For a stream of batches. `call` gets the first, a reader of the others and a test of whether
  // the caller has gone.
  template <typename Request, typename Call>
  grpc::Status AuthorizedStream(Context* context, Permission permission,
                                grpc::ServerReader<Request>& reader, Call call) {
    // Only the first request names the station, and no stranger may keep a thread waiting for it.
    const absl::StatusOr<Caller> known =
        access_.Authorize(AuthorizationOf(*context), Permission::kAnyToken, "");
    if (!known.ok()) return ToGrpc(known.status());
    const auto cancel = CancelOnRevocation(context, *known);
    Request first;
    if (!reader.Read(&first)) return ToGrpc(Invalid("there is no request that can be decoded"));
    return AuthorizedAs(context, permission, first.batch().station(), [&](const Caller& caller) {
      return call(
          first, [&reader](Request& request) { return reader.Read(&request); },
          Abandoned(context, caller));
    });
  }

  Backend& backend_;
  Access& access_;
  // Each call holds a thread, and gRPC has only so many.
  Quota calls_{kMaxCallsPerToken, "calls"};
  Quota threads_{ThreadsThatFit(kMaxCalls), "calls"};
};

}  // namespace

std::unique_ptr<Service> NewService(Backend& backend, Access& access) {
  return std::make_unique<Handlers>(backend, access);
}

std::string AuthorizationOf(const grpc::ServerContext& context) {
  const auto entry = context.client_metadata().find("authorization");
  if (entry == context.client_metadata().end()) return "";
  return {entry->second.data(), entry->second.size()};
}

}  // namespace forewarn
