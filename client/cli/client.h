#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/context.h"
#include "common/status_macros.h"
#include "forewarn/v1/admin.pb.h"
#include "forewarn/v1/classifier.pb.h"
#include "forewarn/v1/ingest.pb.h"
#include "forewarn/v1/station.pb.h"
#include "forewarn/v1/suggestion.pb.h"

namespace grpc {
class Channel;
}

namespace forewarn::cli {

// The API as blocking calls whose failures say what to do next. Any thread may call.
class Client {
 public:
  static absl::StatusOr<Client> Connect(const ConnectionOptions& options);

  // For a service in this process, which the client keeps alive. Its calls have no deadline.
  static Client InProcess(const std::shared_ptr<grpc::Channel>& channel,
                          std::shared_ptr<void> service);

  absl::StatusOr<v1::CreateStationResponse> Call(const v1::CreateStationRequest& request) const;
  absl::StatusOr<v1::GetStationResponse> Call(const v1::GetStationRequest& request) const;
  absl::StatusOr<v1::ListStationsResponse> Call(const v1::ListStationsRequest& request) const;
  absl::StatusOr<v1::UpdateStationResponse> Call(const v1::UpdateStationRequest& request) const;
  absl::StatusOr<v1::ListStationChangesResponse> Call(
      const v1::ListStationChangesRequest& request) const;
  absl::StatusOr<v1::DeleteStationResponse> Call(const v1::DeleteStationRequest& request) const;
  absl::StatusOr<v1::AddSamplesResponse> Call(const v1::AddSamplesRequest& request) const;
  absl::StatusOr<v1::CorrectSamplesResponse> Call(const v1::CorrectSamplesRequest& request) const;
  absl::StatusOr<v1::ListSamplesResponse> Call(const v1::ListSamplesRequest& request) const;
  absl::StatusOr<v1::ListSampleChangesResponse> Call(
      const v1::ListSampleChangesRequest& request) const;
  absl::StatusOr<v1::ListCheckpointsResponse> Call(const v1::ListCheckpointsRequest& request) const;
  absl::StatusOr<v1::WaitForCheckpointsResponse> Call(
      const v1::WaitForCheckpointsRequest& request) const;
  absl::StatusOr<v1::ListVerdictsResponse> Call(const v1::ListVerdictsRequest& request) const;
  absl::StatusOr<v1::RankFeaturesResponse> Call(const v1::RankFeaturesRequest& request) const;
  absl::StatusOr<v1::CompareLearnersResponse> Call(const v1::CompareLearnersRequest& request) const;
  absl::StatusOr<v1::PredictResponse> Call(const v1::PredictRequest& request) const;
  absl::StatusOr<v1::GetCalibrationResponse> Call(const v1::GetCalibrationRequest& request) const;
  absl::StatusOr<v1::ListCalibrationsResponse> Call(
      const v1::ListCalibrationsRequest& request) const;
  absl::StatusOr<v1::ActivateCalibrationResponse> Call(
      const v1::ActivateCalibrationRequest& request) const;
  absl::StatusOr<v1::CreateTokenResponse> Call(const v1::CreateTokenRequest& request) const;
  absl::StatusOr<v1::ListTokensResponse> Call(const v1::ListTokensRequest& request) const;
  absl::StatusOr<v1::RevokeTokenResponse> Call(const v1::RevokeTokenRequest& request) const;
  absl::StatusOr<v1::CreateCalibrationResponse> Call(
      std::span<const v1::CreateCalibrationRequest> requests) const;

  absl::StatusOr<v1::ValidateResponse> Call(std::span<const v1::ValidateRequest> requests) const;
  absl::StatusOr<v1::SuggestSamplesResponse> Call(
      std::span<const v1::SuggestSamplesRequest> requests) const;

  // Hands the database's bytes to `write`, and fails unless all of them came.
  absl::Status Backup(const std::function<absl::Status(const std::string&)>& write) const;

  // Gives `visit` the present verdict of the station, or with an empty name of all, and then each
  // change. When the server is away it tells `on_break`, waits, and goes on where it stopped. It
  // returns only with a failure that waiting cannot mend.
  absl::Status FollowVerdicts(const std::string& station,
                              const std::function<absl::Status(const v1::VerdictChange&)>& visit,
                              const std::function<void(const absl::Status&)>& on_break) const;

  // The same for the bytes of an ONNX file. Gives the promise of the classifier in it.
  absl::StatusOr<v1::Promise> ExportModel(
      const v1::ExportModelRequest& request,
      const std::function<absl::Status(const std::string&)>& write) const;

  // Gives `visit` each page of a list, until it fails.
  template <typename Request, typename Visit>
  absl::Status ForEachPage(Request request, Visit visit) const {
    do {
      FOREWARN_ASSIGN_OR_RETURN(auto page, Call(request));
      request.set_page_token(page.next_page_token());
      page.clear_next_page_token();
      FOREWARN_RETURN_IF_ERROR(visit(page));
    } while (!request.page_token().empty());
    return absl::OkStatus();
  }

  // A whole list as one page.
  template <typename Request>
  auto List(const Request& request) const -> decltype(Call(request)) {
    typename decltype(Call(request))::value_type all;
    FOREWARN_RETURN_IF_ERROR(ForEachPage(request, [&all](const auto& page) {
      all.MergeFrom(page);
      return absl::OkStatus();
    }));
    return all;
  }

  // The station with only the checkpoint that its verdict comes from.
  absl::StatusOr<v1::Station> GetStation(const std::string& name) const;

  // The station with all its checkpoints, issued verdicts and feature ranking.
  absl::StatusOr<v1::Station> GetFullStation(const std::string& name) const;

  // These return the station once its verdict is current, or once the earlier checkpoints are
  // stored too. They show progress meanwhile.
  absl::StatusOr<v1::Station> WaitForVerdict(const std::string& name) const {
    return Wait(name, /*verdict_only=*/true);
  }
  absl::StatusOr<v1::Station> WaitForCheckpoints(const std::string& name) const {
    return Wait(name, /*verdict_only=*/false);
  }

 private:
  class Transport;

  absl::StatusOr<v1::Station> Wait(const std::string& name, bool verdict_only) const;
  explicit Client(std::shared_ptr<const Transport> transport) : transport_(std::move(transport)) {}

  std::shared_ptr<const Transport> transport_;
};

// A request about one station.
template <typename Request>
Request About(const std::string& station) {
  Request request;
  request.set_station(station);
  return request;
}

}  // namespace forewarn::cli
