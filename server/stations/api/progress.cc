#include "server/stations/api/progress.h"

#include <chrono>

#include "common/status_macros.h"
#include "server/stations/api/backend.h"
#include "server/stations/api/event.h"
#include "server/stations/checkpoints/current_verdict.h"
#include "storage/checkpoints.h"

namespace forewarn {
namespace {

bool HistoryIsStored(Sql& sql, int station_id, const CheckpointSizes& sizes,
                     const CurrentVerdict& current) {
  const int verdict_size = current.verdict.sample_count();
  const int unmeasured = sizes.NextForHistory(MeasuredSizes(sql, station_id));
  const std::vector<int> missing = MissingForecasts(sql, station_id, current.calibration_version);
  return (unmeasured == 0 || unmeasured > verdict_size) &&
         (missing.empty() || missing.front() > verdict_size);
}

}  // namespace

absl::StatusOr<Progress> CheckProgress(Backend& backend, const std::string& station,
                                       const Awaited& awaited) {
  Progress progress = Progress::kPending;
  FOREWARN_RETURN_IF_ERROR(backend.database->Read([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, station));
    const CurrentVerdict current = CurrentVerdict::Of(sql, row);
    const CheckpointSizes sizes = backend.policy.SizesOf(sql, row.id);
    if (current.Covers(sizes.Newest(std::min(awaited.sample_count, row.sample_count))) &&
        (!awaited.history || HistoryIsStored(sql, row.id, sizes, current))) {
      progress = Progress::kDone;
    } else if (!backend.checkpointer.HealthOf(row.id).failure.empty()) {
      progress = Progress::kFailed;
    }
    return absl::OkStatus();
  }));
  return progress;
}

absl::Status RequestNotification(Backend& backend, const std::string& station) {
  return backend.database->Read([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, station));
    backend.policy.NoteWait(row);
    backend.checkpointer.Wake(row.id);
    return absl::OkStatus();
  });
}

absl::StatusOr<Progress> AwaitCheckpoints(Backend& backend, const std::string& station,
                                          const Awaited& awaited, double timeout_seconds,
                                          absl::FunctionRef<bool()> abandoned) {
  const auto start = std::chrono::steady_clock::now();
  const auto event = std::make_shared<Event>();
  const auto signal = [event](const v1::Checkpoint*) { event->Signal(); };
  const Notifier::Subscription subscription = backend.notifier.Subscribe(station, signal);
  while (true) {
    FOREWARN_ASSIGN_OR_RETURN(const Progress progress, CheckProgress(backend, station, awaited));
    if (progress != Progress::kPending) return progress;
    auto pause = kAbandonCheckInterval;
    do {
      if (timeout_seconds > 0) {
        const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
        pause = std::min(pause, std::chrono::duration<double>(timeout_seconds) - spent);
      }
      if (pause.count() <= 0 || abandoned()) return progress;
    } while (!event->WaitFor(pause));
  }
}

}  // namespace forewarn
