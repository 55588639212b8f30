#include "server/stations/checkpoint_calls.h"

#include "proto/rules.h"
#include "proto/status_macros.h"
#include "server/forecast/forecast.h"
#include "server/stations/page.h"
#include "server/stations/plant.h"
#include "server/stations/standing.h"
#include "server/stations/station_calls.h"
#include "storage/calibrations.h"
#include "storage/checkpoints.h"

namespace forewarn {
namespace {

// How often a wait asks whether its caller is still there.
constexpr std::chrono::duration<double> kAbandonCheckInterval = std::chrono::milliseconds(100);

struct Bell {
  std::mutex mutex;
  std::condition_variable changed;
  bool rung = false;
};

}  // namespace

absl::StatusOr<Progress> CheckProgress(Plant& plant, const std::string& station, int sample_count) {
  Progress progress = Progress::kPending;
  FOREWARN_RETURN_IF_ERROR(plant.database->Read([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, station));
    const Standing standing = Standing::Of(sql, row);
    const std::vector<int> missing = MissingForecasts(sql, row.id, standing.calibration_version);
    if (standing.Covers(DueSize(std::min(sample_count, row.sample_count))) &&
        (missing.empty() || missing.front() > standing.verdict.sample_count())) {
      progress = Progress::kDone;
    } else if (!plant.checkpointer.HealthOf(row.id).failure.empty()) {
      progress = Progress::kFailed;
    }
    return absl::OkStatus();
  }));
  return progress;
}

absl::Status RequestNews(Plant& plant, const std::string& station) {
  return plant.database->Read([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, station));
    plant.checkpointer.Wake(row.id);
    return absl::OkStatus();
  });
}

absl::StatusOr<Progress> AwaitCheckpoints(Plant& plant, const std::string& station,
                                          int sample_count, double timeout_seconds,
                                          absl::FunctionRef<bool()> abandoned) {
  const auto start = std::chrono::steady_clock::now();
  const auto bell = std::make_shared<Bell>();
  const auto ring = [bell](const v1::Checkpoint*) {
    const std::lock_guard lock(bell->mutex);
    bell->rung = true;
    bell->changed.notify_one();
  };
  FOREWARN_ASSIGN_OR_RETURN(const Feed::Subscription subscription,
                            plant.feed.Subscribe(station, ring));
  while (true) {
    FOREWARN_ASSIGN_OR_RETURN(const Progress progress, CheckProgress(plant, station, sample_count));
    if (progress != Progress::kPending) return progress;
    std::unique_lock lock(bell->mutex);
    do {
      auto pause = kAbandonCheckInterval;
      if (timeout_seconds > 0) {
        const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
        pause = std::min(pause, std::chrono::duration<double>(timeout_seconds) - spent);
      }
      if (pause.count() <= 0 || abandoned()) return progress;
      bell->changed.wait_for(lock, pause, [&] { return bell->rung; });
    } while (!std::exchange(bell->rung, false));
  }
}

absl::Status WaitForCheckpoints(Plant& plant, const v1::WaitForCheckpointsRequest& request,
                                v1::WaitForCheckpointsResponse& response,
                                absl::FunctionRef<bool()> abandoned) {
  v1::Station& station = *response.mutable_station();
  FOREWARN_RETURN_IF_ERROR(GetStationSummary(plant, request.station(), station));
  FOREWARN_ASSIGN_OR_RETURN(const Progress progress,
                            AwaitCheckpoints(plant, request.station(), station.sample_count(),
                                             request.timeout_seconds(), abandoned));
  response.set_done(progress == Progress::kDone);
  return GetStation(plant, request.station(), station);
}

absl::Status ListCheckpoints(Plant& plant, const v1::ListCheckpointsRequest& request,
                             v1::ListCheckpointsResponse& response) {
  FOREWARN_ASSIGN_OR_RETURN(const int after, NumberAfter(request.page_token()));
  Page page(request, response, response.mutable_checkpoints());
  return plant.database->Read([&](Sql& sql) -> absl::Status {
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

absl::Status ListVerdicts(Plant& plant, const v1::ListVerdictsRequest& request,
                          v1::ListVerdictsResponse& response) {
  FOREWARN_ASSIGN_OR_RETURN(const int after, NumberAfter(request.page_token()));
  Page page(request, response, response.mutable_verdicts());
  return plant.database->Read([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, request.station()));
    ScanVerdicts(sql, row.id, after,
                 [&](int number, v1::IssuedVerdict& verdict) { return page.Add(number, verdict); });
    return absl::OkStatus();
  });
}

absl::Status CompareLearners(Plant& plant, const v1::CompareLearnersRequest& request,
                             v1::CompareLearnersResponse& response) {
  FOREWARN_RETURN_IF_ERROR(CheckName("the first learner's name", request.first_learner()));
  FOREWARN_RETURN_IF_ERROR(CheckName("the second learner's name", request.second_learner()));
  std::vector<v1::Measurement> history;
  v1::Settings settings;
  std::shared_ptr<const v1::Calibration> calibration;
  FOREWARN_RETURN_IF_ERROR(plant.database->Read([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, request.station()));
    const std::vector<int> sizes = MeasuredSizes(sql, row.id);
    if (sizes.empty()) {
      return absl::FailedPreconditionError(
          absl::StrCat("station ", Quoted(row.name), " has no checkpoint yet; the first comes at ",
                       kCheckpointStep, " samples"));
    }
    history = ReadHistory(sql, row.id, sizes.back());
    settings = ReadSettings(sql, row.id);
    FOREWARN_ASSIGN_OR_RETURN(calibration,
                              plant.issuer.Calibration(sql, ActiveCalibrationVersion(sql)));
    return absl::OkStatus();
  }));
  FOREWARN_ASSIGN_OR_RETURN(*response.mutable_comparison(),
                            CompareLearners(history, settings, *calibration,
                                            request.first_learner(), request.second_learner()));
  return absl::OkStatus();
}

}  // namespace forewarn
