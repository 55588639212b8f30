#include "server/stations/checkpoints/current_verdict.h"

#include <google/protobuf/util/time_util.h>

#include "proto/wording.h"
#include "storage/calibrations.h"
#include "storage/checkpoints.h"

namespace forewarn {

CurrentVerdict CurrentVerdict::Of(Sql& sql, const StationRow& station) {
  CurrentVerdict current;
  current.calibration_version = ActiveCalibrationVersion(sql);
  if (std::optional<v1::IssuedVerdict> last = FindLastVerdict(sql, station.id)) {
    current.verdict = *std::move(last);
    current.outdated = current.verdict.sample_count() > 0 &&
                       (current.verdict.outdated() ||
                        current.verdict.calibration_version() != current.calibration_version);
  } else {
    current.verdict.set_verdict(v1::VERDICT_TOO_EARLY);
    *current.verdict.mutable_time() = station.create_time;
  }
  return current;
}

v1::Checkpoint EmptyCheckpoint() {
  v1::Checkpoint checkpoint;
  checkpoint.set_verdict(v1::VERDICT_TOO_EARLY);
  AddReason(*checkpoint.mutable_reasons(), v1::REASON_FRESH_START);
  checkpoint.set_message(VerdictMessage(checkpoint.verdict(), checkpoint.reasons()));
  return checkpoint;
}

void IssueVerdict(Sql& sql, const StationRow& station, const v1::Checkpoint& checkpoint,
                  std::optional<int> earlier_revision) {
  v1::IssuedVerdict verdict;
  verdict.set_sample_count(checkpoint.sample_count());
  verdict.set_verdict(checkpoint.verdict());
  verdict.set_message(checkpoint.message());
  verdict.set_best_learner(checkpoint.best_learner());
  if (checkpoint.has_best_error()) *verdict.mutable_best_error() = checkpoint.best_error();
  *verdict.mutable_reasons() = checkpoint.reasons();
  if (checkpoint.has_recommendation())
    *verdict.mutable_recommendation() = checkpoint.recommendation();
  verdict.set_revision(earlier_revision.value_or(station.revision));
  verdict.set_outdated(earlier_revision.has_value());
  verdict.set_calibration_version(ActiveCalibrationVersion(sql));
  *verdict.mutable_time() = google::protobuf::util::TimeUtil::GetCurrentTime();
  AppendVerdict(sql, station.id, verdict);
}

}  // namespace forewarn
