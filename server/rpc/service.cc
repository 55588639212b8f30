#include "server/rpc/service.h"

#include <future>

#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/grpc_status.h"
#include "proto/limits.h"
#include "server/rpc/access.h"
#include "server/rpc/quota.h"
#include "server/stations/api/calibration_calls.h"
#include "server/stations/api/checkpoint_calls.h"
#include "server/stations/api/sample_calls.h"
#include "server/stations/api/station_calls.h"
#include "server/stations/plant.h"

namespace forewarn {
namespace {

using Context = grpc::ServerContext;

// Only reflection needs the service's descriptor, so the linker would leave it out.
[[gnu::used]] const auto* const keep_descriptor = &descriptor_table_forewarn_2fv1_2fservice_2eproto;

// The records of a few hundred data sets.
constexpr size_t kMaxCalibrationRequestBytes = 256 << 20;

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

// For a call that may be blocked on a caller who neither sends nor reads.
auto CancelOnRevocation(Context* context, const Caller& caller) {
  return std::stop_callback(caller.revoked, [context] { context->TryCancel(); });
}

// For long calls, whose caller may have gone or lost the token meanwhile.
absl::Status StillWanted(Context* context, const Caller& caller) {
  if (caller.revoked.stop_requested()) return UnknownToken();
  return context->IsCancelled() ? absl::CancelledError("cancelled") : absl::OkStatus();
}

absl::StatusOr<v1::CreateCalibrationRequest> ReadParts(
    grpc::ServerReader<v1::CreateCalibrationRequest>& reader) {
  v1::CreateCalibrationRequest whole;
  v1::CreateCalibrationRequest part;
  for (size_t bytes = 0; reader.Read(&part); part.Clear()) {
    bytes += part.ByteSizeLong();
    if (bytes > kMaxCalibrationRequestBytes) {
      return Invalid("the records exceed the limit of 256 MiB");
    }
    whole.MergeFrom(part);
  }
  // gRPC takes an invalid text for the end of the stream, but leaves what it had decoded.
  if (part.ByteSizeLong() > 0) {
    return Invalid("a request cannot be decoded; every text must be valid UTF-8");
  }
  return whole;
}

class Handlers final : public Service {
 public:
  Handlers(Plant& plant, Access& access) : plant_(plant), access_(access) {}

  grpc::Status CreateStation(Context* context, const v1::CreateStationRequest* request,
                             v1::CreateStationResponse* response) override {
    return Guarded(context, Right::kWriteStation, request->station(),
                   [&] { return forewarn::CreateStation(plant_, *request, *response); });
  }

  grpc::Status GetStation(Context* context, const v1::GetStationRequest* request,
                          v1::GetStationResponse* response) override {
    return Guarded(context, Right::kReadStation, request->station(), [&] {
      return forewarn::GetStation(plant_, request->station(), *response->mutable_station());
    });
  }

  grpc::Status ListStations(Context* context, const v1::ListStationsRequest* request,
                            v1::ListStationsResponse* response) override {
    return GuardedAs(context, Right::kEnter, "", [&](const Caller& caller) {
      const v1::Token& token = caller.token;
      if (token.role() != v1::ROLE_STATION) {
        return forewarn::ListStations(plant_, *request, *response);
      }
      absl::Status status = GetStationSummary(plant_, token.station(), *response->add_stations());
      if (!absl::IsNotFound(status)) return status;
      response->clear_stations();
      return absl::OkStatus();
    });
  }

  grpc::Status UpdateStation(Context* context, const v1::UpdateStationRequest* request,
                             v1::UpdateStationResponse* response) override {
    return Guarded(context, Right::kWriteStation, request->station(),
                   [&] { return forewarn::UpdateStation(plant_, *request, *response); });
  }

  grpc::Status DeleteStation(Context* context, const v1::DeleteStationRequest* request,
                             v1::DeleteStationResponse* /*response*/) override {
    return Guarded(context, Right::kManage, "",
                   [&] { return forewarn::DeleteStation(plant_, request->station()); });
  }

  grpc::Status CorrectSamples(Context* context, const v1::CorrectSamplesRequest* request,
                              v1::CorrectSamplesResponse* response) override {
    return GuardedAs(context, Right::kWriteStation, request->station(), [&](const Caller& caller) {
      return forewarn::CorrectSamples(plant_, *request, *response, caller.token.name());
    });
  }

  grpc::Status ListSamples(Context* context, const v1::ListSamplesRequest* request,
                           v1::ListSamplesResponse* response) override {
    return Guarded(context, Right::kReadStation, request->station(),
                   [&] { return forewarn::ListSamples(plant_, *request, *response); });
  }

  grpc::Status ListSampleChanges(Context* context, const v1::ListSampleChangesRequest* request,
                                 v1::ListSampleChangesResponse* response) override {
    return Guarded(context, Right::kReadStation, request->station(),
                   [&] { return forewarn::ListSampleChanges(plant_, *request, *response); });
  }

  grpc::Status ListCheckpoints(Context* context, const v1::ListCheckpointsRequest* request,
                               v1::ListCheckpointsResponse* response) override {
    return Guarded(context, Right::kReadStation, request->station(),
                   [&] { return forewarn::ListCheckpoints(plant_, *request, *response); });
  }

  grpc::Status ListVerdicts(Context* context, const v1::ListVerdictsRequest* request,
                            v1::ListVerdictsResponse* response) override {
    return Guarded(context, Right::kReadStation, request->station(),
                   [&] { return forewarn::ListVerdicts(plant_, *request, *response); });
  }

  grpc::Status CompareLearners(Context* context, const v1::CompareLearnersRequest* request,
                               v1::CompareLearnersResponse* response) override {
    return Guarded(context, Right::kReadStation, request->station(),
                   [&] { return forewarn::CompareLearners(plant_, *request, *response); });
  }

  grpc::Status WaitForCheckpoints(Context* context, const v1::WaitForCheckpointsRequest* request,
                                  v1::WaitForCheckpointsResponse* response) override {
    return GuardedAs(context, Right::kReadStation, request->station(), [&](const Caller& caller) {
      FOREWARN_RETURN_IF_ERROR(forewarn::WaitForCheckpoints(
          plant_, *request, *response, [&] { return !StillWanted(context, caller).ok(); }));
      return StillWanted(context, caller);
    });
  }

  grpc::Status CreateCalibration(Context* context,
                                 grpc::ServerReader<v1::CreateCalibrationRequest>* reader,
                                 v1::CreateCalibrationResponse* response) override {
    return GuardedAs(context, Right::kManage, "", [&](const Caller& caller) -> absl::Status {
      const auto cancel = CancelOnRevocation(context, caller);
      FOREWARN_ASSIGN_OR_RETURN(v1::CreateCalibrationRequest whole, ReadParts(*reader));
      const auto fit = [&](const std::stop_token& stop) {
        if (plant_.cores.lower_priority) LowerThreadPriority(Scheduler::kLongWorkNiceness);
        return FitRequested(plant_, std::move(whole), stop);
      };
      FOREWARN_ASSIGN_OR_RETURN(const v1::Calibration calibration, UntilCancelled(context, fit));
      FOREWARN_RETURN_IF_ERROR(StillWanted(context, caller));
      return StoreCalibration(plant_, calibration, *response);
    });
  }

  grpc::Status GetCalibration(Context* context, const v1::GetCalibrationRequest* request,
                              v1::GetCalibrationResponse* response) override {
    return Guarded(context, Right::kReadAll, "", [&] {
      return forewarn::GetCalibration(plant_, request->version(), *response->mutable_calibration());
    });
  }

  grpc::Status ListCalibrations(Context* context, const v1::ListCalibrationsRequest* request,
                                v1::ListCalibrationsResponse* response) override {
    return Guarded(context, Right::kReadAll, "",
                   [&] { return forewarn::ListCalibrations(plant_, *request, *response); });
  }

  grpc::Status ActivateCalibration(Context* context, const v1::ActivateCalibrationRequest* request,
                                   v1::ActivateCalibrationResponse* /*response*/) override {
    return Guarded(context, Right::kManage, "",
                   [&] { return forewarn::ActivateCalibration(plant_, request->version()); });
  }

  grpc::Status CreateToken(Context* context, const v1::CreateTokenRequest* request,
                           v1::CreateTokenResponse* response) override {
    return Guarded(context, Right::kManage, "",
                   [&] { return access_.Create(*request, *response); });
  }

  grpc::Status ListTokens(Context* context, const v1::ListTokensRequest* request,
                          v1::ListTokensResponse* response) override {
    return Guarded(context, Right::kManage, "", [&] { return access_.List(*request, *response); });
  }

  grpc::Status RevokeToken(Context* context, const v1::RevokeTokenRequest* request,
                           v1::RevokeTokenResponse* /*response*/) override {
    return Guarded(context, Right::kManage, "", [&] { return access_.Revoke(request->name()); });
  }

  grpc::Status Backup(Context* context, const v1::BackupRequest* /*request*/,
                      grpc::ServerWriter<v1::BackupResponse>* writer) override {
    const auto send = [&](const v1::BackupResponse& chunk) {
      return writer->Write(chunk) ? absl::OkStatus() : absl::CancelledError("cancelled");
    };
    return GuardedAs(context, Right::kManage, "", [&](const Caller& caller) {
      const auto cancel = CancelOnRevocation(context, caller);
      return UntilCancelled(
          context, [&](const std::stop_token& stop) { return plant_.backups.Send(send, stop); });
    });
  }

 private:
  grpc::Status GuardedAs(Context* context, Right right, const std::string& station,
                         absl::FunctionRef<absl::Status(const Caller&)> call) {
    const absl::StatusOr<Caller> caller =
        access_.Authorize(AuthorizationOf(*context), right, station);
    if (!caller.ok()) return ToGrpc(caller.status());
    const std::string& token = caller->token.name();
    const absl::StatusOr<Quota::Place> place =
        !token.empty() ? calls_.Take("token", token)
                       : calls_.Take(station.empty() ? "the server" : "station", station);
    return ToGrpc(place.ok() ? call(*caller) : place.status());
  }

  grpc::Status Guarded(Context* context, Right right, const std::string& station,
                       absl::FunctionRef<absl::Status()> call) {
    return GuardedAs(context, right, station, [&](const Caller&) { return call(); });
  }

  Plant& plant_;
  Access& access_;
  // Each call holds a thread, and gRPC has only so many.
  Quota calls_{kMaxCallsPerToken, "calls"};
};

}  // namespace

std::unique_ptr<Service> NewService(Plant& plant, Access& access) {
  return std::make_unique<Handlers>(plant, access);
}

std::string AuthorizationOf(const grpc::ServerContext& context) {
  const auto entry = context.client_metadata().find("authorization");
  if (entry == context.client_metadata().end()) return "";
  return {entry->second.data(), entry->second.size()};
}

}  // namespace forewarn
