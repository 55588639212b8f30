#include "server/stations/api/checkpoint_calls.h"

#include "common/status_macros.h"
#include "proto/rules.h"
#include "server/stations/api/backend.h"
#include "server/stations/api/page.h"
#include "server/stations/api/progress.h"
#include "server/stations/api/station_calls.h"
#include "server/stations/checkpoints/current_verdict.h"
#include "server/verdict/comparison.h"
#include "storage/calibrations.h"
#include "storage/checkpoints.h"

namespace forewarn {

absl::Status WaitForCheckpoints(Backend& backend, const v1::WaitForCheckpointsRequest& request,
                                v1::WaitForCheckpointsResponse& response,
                                absl::FunctionRef<bool()> abandoned) {
  Awaited awaited{.history = !request.verdict_only()};
  FOREWARN_RETURN_IF_ERROR(backend.database->Read([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, request.station()));
    awaited.sample_count = row.sample_count;
    if (backend.policy.NoteWait(row)) backend.checkpointer.Wake(row.id);
    return absl::OkStatus();
  }));
  FOREWARN_ASSIGN_OR_RETURN(
      const Progress progress,
      AwaitCheckpoints(backend, request.station(), awaited, request.timeout_seconds(), abandoned));
  response.set_done(progress == Progress::kDone);
  return GetStation(backend, request.station(), *response.mutable_station());
}

absl::Status ListCheckpoints(Backend& backend, const v1::ListCheckpointsRequest& request,
                             v1::ListCheckpointsResponse& response) {
  FOREWARN_ASSIGN_OR_RETURN(const int after, NumberAfter(request.page_token()));
  FOREWARN_ASSIGN_OR_RETURN(auto page, OpenPage(request, response, response.mutable_checkpoints()));
  return backend.database->Read([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, request.station()));
    const int version = ActiveCalibrationVersion(sql);
    const std::vector<int> sizes = ForecastSizes(sql, row.id, version);
    for (const int size : sizes) {
      if (size <= after) continue;
      v1::Checkpoint checkpoint = *FindForecast(sql, row.id, version, size);
      // A review can list thousands of suspects, and the newest supersedes the others.
      if (size != sizes.back() && checkpoint.has_diagnosis()) {
        checkpoint.mutable_diagnosis()->clear_review();
      }
      if (!page.Add(size, checkpoint)) break;
    }
    return absl::OkStatus();
  });
}

absl::Status ListVerdicts(Backend& backend, const v1::ListVerdictsRequest& request,
                          v1::ListVerdictsResponse& response) {
  FOREWARN_ASSIGN_OR_RETURN(const int after, NumberAfter(request.page_token()));
  FOREWARN_ASSIGN_OR_RETURN(auto page, OpenPage(request, response, response.mutable_verdicts()));
  return backend.database->Read([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, request.station()));
    ScanVerdicts(sql, row.id, after,
                 [&](int number, v1::IssuedVerdict& verdict) { return page.Add(number, verdict); });
    return absl::OkStatus();
  });
}

absl::Status CompareLearners(Backend& backend, const v1::CompareLearnersRequest& request,
                             v1::CompareLearnersResponse& response) {
  FOREWARN_RETURN_IF_ERROR(CheckName("the first learner's name", request.first_learner()));
  FOREWARN_RETURN_IF_ERROR(CheckName("the second learner's name", request.second_learner()));
  v1::Measurement measurement;
  v1::Settings settings;
  std::shared_ptr<const v1::Calibration> calibration;
  FOREWARN_RETURN_IF_ERROR(backend.database->Read([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, request.station()));
    const std::vector<int> sizes = MeasuredSizes(sql, row.id);
    if (sizes.empty()) {
      return absl::FailedPreconditionError(
          absl::StrCat("station ", Quoted(row.name), " has no checkpoint yet; the first comes at ",
                       kCheckpointStep, " samples"));
    }
    measurement = ReadMeasurement(sql, row.id, sizes.back());
    settings = ReadSettings(sql, row.id);
    FOREWARN_ASSIGN_OR_RETURN(calibration,
                              backend.calibrations.Get(sql, ActiveCalibrationVersion(sql)));
    return absl::OkStatus();
  }));
  FOREWARN_ASSIGN_OR_RETURN(*response.mutable_comparison(),
                            CompareLearners(measurement, settings, *calibration,
                                            request.first_learner(), request.second_learner()));
  return absl::OkStatus();
}

}  // namespace forewarn
