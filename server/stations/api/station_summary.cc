#include "server/stations/api/station_summary.h"

#include <google/protobuf/util/time_util.h>

#include <algorithm>

#include "proto/limits.h"
#include "proto/wording.h"
#include "server/stations/api/backend.h"
#include "server/stations/checkpoints/current_verdict.h"
#include "storage/stations.h"

namespace forewarn {
namespace {

void AddStaleness(v1::Station& station) {
  Reasons& reasons = *station.mutable_reasons();
  const int judged = station.verdict_sample_count();
  if (station.checkpoint_state() == v1::CHECKPOINT_STATE_FAILED) {
    AddReason(reasons, v1::REASON_CHECKPOINT_FAILED).set_detail(station.failure());
  } else if (station.checkpoint_state() == v1::CHECKPOINT_STATE_OVERDUE) {
    AddReason(reasons, v1::REASON_CHECKPOINT_OVERDUE);
  } else if (station.verdict_outdated() ||
             (judged > 0 && station.sample_count() - judged > kCheckpointStep)) {
    v1::CodedReason& reason = AddReason(reasons, v1::REASON_BEING_UPDATED);
    reason.set_count(judged);
    reason.set_total(station.sample_count());
  }
}

void AddVerdictReasons(const v1::IssuedVerdict& verdict, v1::Station& station) {
  Reasons& reasons = *station.mutable_reasons();
  if (verdict.sample_count() > 0) {
    reasons.MergeFrom(verdict.reasons());
  } else if (station.sample_count() >= kCheckpointStep) {
    AddReason(reasons, v1::REASON_FIRST_CHECKPOINT_UNDER_WAY);
  } else {
    v1::CodedReason& reason = AddReason(reasons, v1::REASON_TOO_FEW_SAMPLES);
    reason.set_count(station.sample_count());
    reason.set_total(kCheckpointStep);
  }
}

// The signal that a STOP misses may be in a column that the learners never saw.
void AddLeftOutColumns(const v1::ColumnMapping& mapping, v1::Station& station) {
  constexpr int kMostNamed = 5;
  v1::CodedReason* reason = nullptr;
  for (const v1::MappedColumn& column : mapping.columns()) {
    if (column.role() != v1::COLUMN_ROLE_DOUBTFUL) continue;
    if (reason == nullptr)
      reason = &AddReason(*station.mutable_reasons(), v1::REASON_COLUMNS_LEFT_OUT);
    reason->set_total(reason->total() + 1);
    if (reason->total() <= kMostNamed) reason->add_features(column.name());
  }
}

}  // namespace

v1::Station Summarize(Backend& backend, Sql& sql, const StationRow& row) {
  const CurrentVerdict current = CurrentVerdict::Of(sql, row);
  const v1::IssuedVerdict& verdict = current.verdict;
  v1::Station station;
  station.set_name(row.name);
  station.set_sample_count(row.sample_count);
  station.set_stored_sample_count(row.stored_sample_count);
  station.set_baseline_position(row.baseline_position);
  station.set_revision(row.revision);
  *station.mutable_create_time() = row.create_time;
  *station.mutable_settings() = ReadSettings(sql, row.id);
  station.set_calibration_version(current.calibration_version);
  station.set_verdict(verdict.verdict());
  station.set_verdict_sample_count(verdict.sample_count());
  station.set_verdict_outdated(current.outdated);
  *station.mutable_verdict_time() = verdict.time();
  const int64_t age =
      google::protobuf::util::TimeUtil::GetCurrentTime().seconds() - verdict.time().seconds();
  station.set_verdict_age_seconds(static_cast<int>(std::max<int64_t>(0, age)));
  station.set_best_learner(verdict.best_learner());
  if (verdict.has_best_error()) *station.mutable_best_error() = verdict.best_error();
  if (verdict.has_recommendation()) *station.mutable_recommendation() = verdict.recommendation();

  const Checkpointer::Health health = backend.checkpointer.HealthOf(row.id);
  if (!health.failure.empty()) {
    station.set_checkpoint_state(v1::CHECKPOINT_STATE_FAILED);
    station.set_failure(health.failure);
  } else if (current.Covers(backend.policy.SizesOf(sql, row.id).Newest(row.sample_count))) {
    station.set_checkpoint_state(v1::CHECKPOINT_STATE_CURRENT);
  } else if (health.overdue) {
    station.set_checkpoint_state(v1::CHECKPOINT_STATE_OVERDUE);
  } else {
    station.set_checkpoint_state(v1::CHECKPOINT_STATE_PENDING);
  }

  AddStaleness(station);
  AddVerdictReasons(verdict, station);
  if (station.verdict() == v1::VERDICT_STOP) {
    AddLeftOutColumns(FindColumnMapping(sql, row.id).value_or(v1::ColumnMapping()), station);
  }
  station.set_message(VerdictMessage(station.verdict(), station.reasons()));
  return station;
}

}  // namespace forewarn
