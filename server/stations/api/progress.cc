#include "server/stations/api/progress.h"

#include "common/status_macros.h"
#include "server/stations/checkpoints/standing.h"
#include "server/stations/plant.h"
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
    const CheckpointSizes sizes = plant.policy.SizesOf(sql, row.id);
    const int verdict_size = standing.verdict.sample_count();
    const int unmeasured = sizes.NextToMeasure(row.sample_count, MeasuredSizes(sql, row.id));
    const std::vector<int> missing = MissingForecasts(sql, row.id, standing.calibration_version);
    // Checkpoints smaller than the verdict's can be stored after it.
    if (standing.Covers(sizes.Newest(std::min(sample_count, row.sample_count))) &&
        (unmeasured == 0 || unmeasured > verdict_size) &&
        (missing.empty() || missing.front() > verdict_size)) {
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
    plant.policy.NoteWait(row);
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
  const Feed::Subscription subscription = plant.feed.Subscribe(station, ring);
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

}  // namespace forewarn
