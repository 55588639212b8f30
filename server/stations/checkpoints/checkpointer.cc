#include "server/stations/checkpoints/checkpointer.h"

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "proto/rules.h"
#include "server/stations/log.h"
#include "storage/database.h"
#include "storage/stations.h"

namespace forewarn {
namespace {

constexpr std::chrono::milliseconds kLongestRetryDelay = std::chrono::seconds(30);

}  // namespace

Checkpointer::Checkpointer(Database& database, const CheckpointPolicy& policy,
                           VerdictIssuer& issuer, Notifier& notifier, MemoryBudget& memory,
                           const Options& options)
    : database_(database),
      issuer_(issuer),
      notifier_(notifier),
      options_(options),
      verdicts_(database, policy, memory, Purpose::kVerdict),
      history_(database, policy, memory, Purpose::kHistory),
      scheduler_(options.scheduler, [this](int station_id) { Advance(station_id); }) {}

void Checkpointer::Wake(int station_id) {
  {
    const MutexLock lock(mutex_);
    backlogs_.try_emplace(station_id);
  }
  scheduler_.Wake(station_id);
}

absl::Status Checkpointer::WakeAll() {
  return database_.Read([&](Sql& sql) {
    for (const StationRow& station : ReadAllStations(sql)) Wake(station.id);
    return absl::OkStatus();
  });
}

void Checkpointer::Invalidate(int station_id, int first_changed) {
  verdicts_.Invalidate(station_id, first_changed);
  history_.Invalidate(station_id, first_changed);
  WakeAfterChange(station_id);
}

void Checkpointer::Cancel(int station_id) {
  verdicts_.Cancel(station_id);
  history_.Cancel(station_id);
  WakeAfterChange(station_id);
}

void Checkpointer::WakeAfterChange(int station_id) {
  {
    // The change may have removed the cause of the failure.
    const MutexLock lock(mutex_);
    backlogs_[station_id].failure.clear();
  }
  scheduler_.Wake(station_id);
}

Checkpointer::Health Checkpointer::HealthOf(int station_id) {
  const MutexLock lock(mutex_);
  const auto entry = backlogs_.find(station_id);
  if (entry == backlogs_.end()) return {};
  return {.failure = entry->second.failure,
          .overdue = Clock::now() - entry->second.last_progress >= options_.overdue_after};
}

void Checkpointer::Advance(int station_id) {
  absl::Status status;
  try {
    status = TryToAdvance(station_id);
  } catch (const std::exception& error) {
    status = absl::InternalError(error.what());
  }
  if (status.ok()) return;

  std::string name;
  const auto read_name = [&](Sql& sql) {
    name = FindStation(sql, station_id).value_or(StationRow{}).name;
    return absl::OkStatus();
  };
  database_.Read(read_name).IgnoreError();
  MutexLock lock(mutex_);
  Backlog& backlog = backlogs_[station_id];
  const bool is_new = backlog.failure != status.message();
  backlog.failure = std::string{status.message()};
  backlog.retry_delay = std::min(2 * backlog.retry_delay, kLongestRetryDelay);
  scheduler_.WakeAfter(station_id, backlog.retry_delay);
  lock.Unlock();
  if (is_new) {
    LogWarning(absl::StrCat("a checkpoint of ", Quoted(name), " failed: ", status.message()));
  }
  notifier_.Publish(name, nullptr);
}

absl::Status Checkpointer::TryToAdvance(int station_id) {
  FOREWARN_ASSIGN_OR_RETURN(const Measurer::Finished finished, verdicts_.StoreFinished(station_id));
  const absl::StatusOr<bool> measuring = verdicts_.StartNext(station_id, scheduler_);
  if (finished.outdated) {
    FOREWARN_ASSIGN_OR_RETURN(const VerdictIssuer::Outcome interim,
                              issuer_.IssueOutdated(station_id, *finished.outdated));
    Announce(interim);
  }
  // The history leaves the cores to the verdict. But it gets one measurement for each verdict, or a
  // station that is always behind would never have it.
  const absl::StatusOr<bool> filling =
      ContinueHistory(station_id, finished.stored || !measuring.value_or(false));
  // What has been measured gets its verdict even if the next measurement cannot start.
  FOREWARN_ASSIGN_OR_RETURN(const VerdictIssuer::Outcome outcome, issuer_.Advance(station_id));
  if (measuring.ok() && filling.ok()) {
    const MutexLock lock(mutex_);
    // Progress starts a new backlog, which resets the time that counts towards being overdue.
    if (finished.stored || finished.outdated || outcome.stored) backlogs_.erase(station_id);
    const Backlog& backlog = backlogs_[station_id];
    const bool retrying_history = *filling && !backlog.failure.empty();
    if (!*measuring && !outcome.more && !retrying_history) backlogs_.erase(station_id);
  }
  if (outcome.more) scheduler_.Wake(station_id);
  Announce(outcome);
  return measuring.ok() ? filling.status() : measuring.status();
}

absl::StatusOr<bool> Checkpointer::ContinueHistory(int station_id, bool may_start) {
  FOREWARN_RETURN_IF_ERROR(history_.StoreFinished(station_id).status());
  if (may_start) return history_.StartNext(station_id, scheduler_);
  if (history_.IsBusy(station_id)) return true;
  // Its table would otherwise hold memory that no budget counts.
  history_.Cancel(station_id);
  return false;
}

void Checkpointer::Announce(const VerdictIssuer::Outcome& outcome) {
  if (outcome.issued && options_.log_verdicts) {
    LogInfo(absl::StrCat("station ", Quoted(outcome.station), " at ",
                         outcome.issued->sample_count(),
                         " samples: ", v1::Verdict_Name(outcome.issued->verdict())));
  }
  notifier_.Publish(outcome.station, outcome.issued ? &*outcome.issued : nullptr);
}

}  // namespace forewarn
