#include "server/stations/api/sample_calls.h"

#include <google/protobuf/util/time_util.h>

#include <climits>

#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/limits.h"
#include "proto/rules.h"
#include "server/stations/api/backend.h"
#include "server/stations/api/page.h"
#include "server/stations/ingest/distinct_values.h"
#include "server/stations/ingest/late_features.h"
#include "storage/checkpoints.h"
#include "storage/sample_changes.h"
#include "storage/samples.h"

namespace forewarn {
namespace {

constexpr int kPageSamples = 10'000;

absl::Status About(const std::string& id, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat("nothing was corrected, because of sample ", Quoted(id), ": ",
                                      status.message())};
}

absl::StatusOr<v1::StoredSample> Corrected(v1::StoredSample stored,
                                           const v1::Correction& correction) {
  stored.set_retracted(correction.retracted());
  if (correction.has_label()) {
    stored.mutable_sample()->set_label(correction.label());
  } else if (correction.has_replacement()) {
    const v1::Origin origin = stored.sample().origin();
    *stored.mutable_sample() = correction.replacement();
    if (stored.sample().origin() == v1::ORIGIN_UNSPECIFIED) {
      stored.mutable_sample()->set_origin(origin);
    }
    stored.mutable_sample()->set_id(correction.sample_id());
    stored.set_damaged(false);
  } else if (!correction.has_retracted()) {
    return About(correction.sample_id(), Invalid("no change is given"));
  }
  if (stored.damaged() && !stored.retracted()) {
    return absl::DataLossError("nothing was corrected, because " +
                               DamageOf(correction.sample_id()));
  }
  return stored;
}

// A damaged sample's label is unknown, so it stays counted.
absl::Status Recount(const v1::StoredSample& before, const v1::StoredSample& after,
                     DistinctValues& distinct_values) {
  if (after.damaged()) return absl::OkStatus();
  if (const std::optional<v1::Rejection> rejection = distinct_values.Admit(after.sample())) {
    return absl::InvalidArgumentError(rejection->reason());
  }
  if (!before.damaged()) distinct_values.Release(before.sample().label());
  return absl::OkStatus();
}

}  // namespace

absl::Status CorrectSamples(Backend& backend, const v1::CorrectSamplesRequest& request,
                            v1::CorrectSamplesResponse& response, const std::string& author) {
  if (request.corrections_size() > kMaxBatchSamples) {
    return Invalid("there are {} corrections; the limit is {}", request.corrections_size(),
                   kMaxBatchSamples);
  }
  FOREWARN_RETURN_IF_ERROR(CheckText("the reason", request.reason()));
  v1::SampleChange change;
  change.set_author(author);
  change.set_reason(request.reason());
  *change.mutable_time() = google::protobuf::util::TimeUtil::GetCurrentTime();
  StationRow row;
  // The first changed sample, counted from 1 among those that checkpoints use.
  int first_changed = INT_MAX;
  const auto correct = [&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(row, FindStation(sql, request.station()));
    const std::vector<v1::Feature> features = ReadFeatures(sql, row.id);
    const Columns columns = Columns::Of(features);
    const LateFeatures late(features);
    DistinctValues distinct_values(sql, row);
    change.set_revision(row.revision + 1);
    change.set_stored_sample_count(row.stored_sample_count);
    int first_position = INT_MAX;
    for (const v1::Correction& correction : request.corrections()) {
      const std::string& id = correction.sample_id();
      v1::StoredSample& before = *change.mutable_before();
      FOREWARN_ASSIGN_OR_RETURN(before, RequireSample(sql, row, id));
      FOREWARN_ASSIGN_OR_RETURN(v1::StoredSample after, Corrected(before, correction));
      if (!after.damaged()) {
        late.Pad(*after.mutable_sample());
        FOREWARN_RETURN_IF_ERROR(About(id, CheckSample(columns, after.sample())));
      }
      if (before.retracted() == after.retracted() && SameContent(before.sample(), after.sample())) {
        continue;
      }
      FOREWARN_RETURN_IF_ERROR(About(id, Recount(before, after, distinct_values)));
      change.set_label(after.sample().label());
      change.set_retracted(after.retracted());
      ChangeSample(sql, row.id, change, after.sample());
      response.set_changed_count(response.changed_count() + 1);
      if (before.position() >= row.baseline_position) {
        first_position = std::min(first_position, before.position());
      }
    }
    if (response.changed_count() == 0) return absl::OkStatus();
    distinct_values.Save();
    ++row.revision;
    row.sample_count = CountUsedBefore(sql, row, row.stored_sample_count + 1);
    SaveStation(sql, row);
    if (first_position != INT_MAX) {
      first_changed = CountUsedBefore(sql, row, first_position) + 1;
      DeleteCheckpointsFrom(sql, row.id, first_changed);
    }
    return absl::OkStatus();
  };
  FOREWARN_RETURN_IF_ERROR(backend.database->Write(
      correct, [&] { backend.checkpointer.Invalidate(row.id, first_changed); }));
  response.set_revision(row.revision);
  return absl::OkStatus();
}

absl::Status ListSamples(Backend& backend, const v1::ListSamplesRequest& request,
                         v1::ListSamplesResponse& response) {
  FOREWARN_ASSIGN_OR_RETURN(const int after, NumberAfter(request.page_token()));
  FOREWARN_ASSIGN_OR_RETURN(auto page,
                            OpenPage(request, response, response.mutable_samples(), kPageSamples));
  return backend.database->Read([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, request.station()));
    const bool all = request.include_unused();
    ScanSamples(sql, row.id, std::max(after + 1, all ? 1 : row.baseline_position),
                [&](v1::StoredSample& sample) {
                  return (sample.retracted() && !all) || page.Add(sample.position(), sample);
                });
    return absl::OkStatus();
  });
}

absl::Status ListSampleChanges(Backend& backend, const v1::ListSampleChangesRequest& request,
                               v1::ListSampleChangesResponse& response) {
  FOREWARN_ASSIGN_OR_RETURN(const int after, NumberAfter(request.page_token()));
  FOREWARN_ASSIGN_OR_RETURN(auto page, OpenPage(request, response, response.mutable_changes()));
  return backend.database->Read([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, request.station()));
    if (!request.sample_id().empty()) {
      FOREWARN_RETURN_IF_ERROR(RequireSample(sql, row, request.sample_id()).status());
    }
    ScanSampleChanges(
        sql, row.id, request.sample_id(), after,
        [&](int number, v1::SampleChange& change) { return page.Add(number, change); });
    return absl::OkStatus();
  });
}

}  // namespace forewarn
