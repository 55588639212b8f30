#include "server/stations/api/station_calls.h"

#include <google/protobuf/util/message_differencer.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/limits.h"
#include "proto/rules.h"
#include "proto/settings.h"
#include "proto/wording.h"
#include "server/stations/api/added_features.h"
#include "server/stations/api/backend.h"
#include "server/stations/api/pace.h"
#include "server/stations/api/page.h"
#include "server/stations/api/progress.h"
#include "server/stations/api/station_summary.h"
#include "server/stations/checkpoints/current_verdict.h"
#include "storage/checkpoints.h"
#include "storage/ranked_ids.h"
#include "storage/samples.h"
#include "storage/station_changes.h"

namespace forewarn {
namespace {

// A new target needs no training, so its verdict is worth this wait.
constexpr double kReforecastSeconds = 2;

absl::StatusOr<v1::Settings> UpdatedSettings(v1::Settings settings,
                                             const v1::UpdateStationRequest& request) {
  for (const std::string& name : request.clear_settings()) {
    const auto* field = v1::Settings::descriptor()->FindFieldByName(name);
    if (field == nullptr) return Invalid("there is no setting {}", Quoted(name));
    v1::Settings::GetReflection()->ClearField(&settings, field);
  }
  MergeSettings(request.settings(), settings);
  FOREWARN_RETURN_IF_ERROR(CheckSettings(settings));
  return settings;
}

absl::StatusOr<int> UpdatedBaseline(Sql& sql, const StationRow& row,
                                    const v1::UpdateStationRequest& request) {
  if (request.has_baseline_sample_id()) {
    FOREWARN_ASSIGN_OR_RETURN(const v1::StoredSample sample,
                              RequireSample(sql, row, request.baseline_sample_id()));
    return sample.position();
  }
  if (!request.has_baseline_position()) return row.baseline_position;
  if (request.baseline_position() < 1 ||
      request.baseline_position() > row.stored_sample_count + 1) {
    return Invalid("baseline_position must be from 1 to {}", row.stored_sample_count + 1);
  }
  return request.baseline_position();
}

void LogSettings(Sql& sql, const StationRow& row, const std::string& author,
                 const v1::Settings& before, const v1::Settings& after) {
  for (const SettingKind& kind : SettingKinds()) {
    const std::string old_value = absl::StrJoin(SettingValues(before, kind), ", ");
    const std::string new_value = absl::StrJoin(SettingValues(after, kind), ", ");
    if (old_value == new_value) continue;
    LogStationChange(sql, row, author, std::string(kind.name), old_value, new_value);
  }
}

}  // namespace

absl::Status CreateStation(Backend& backend, const v1::CreateStationRequest& request,
                           v1::CreateStationResponse& response) {
  const std::vector<v1::Feature> features(request.features().begin(), request.features().end());
  FOREWARN_RETURN_IF_ERROR(CheckFeatures(features));
  FOREWARN_RETURN_IF_ERROR(CheckColumnMapping(request.column_mapping()));
  v1::Settings settings;
  MergeSettings(request.settings(), settings);
  FOREWARN_RETURN_IF_ERROR(CheckSettings(settings));
  FOREWARN_RETURN_IF_ERROR(CheckNamedFeatures(settings, features));
  FOREWARN_RETURN_IF_ERROR(backend.database->Write([&](Sql& sql) {
    if (FindStation(sql, request.station()).ok()) {
      return absl::AlreadyExistsError("there is already a station " + Quoted(request.station()));
    }
    FOREWARN_RETURN_IF_ERROR(CheckNewName("the station's name", request.station()));
    if (CountStations(sql) >= kMaxStations) {
      return absl::ResourceExhaustedError(absl::StrCat(
          "the server has ", kMaxStations, " stations, which is the limit; delete a finished one"));
    }
    const StationRow row = InsertStation(sql, request.station(), features, settings);
    if (request.has_column_mapping()) SaveColumnMapping(sql, row.id, request.column_mapping());
    return absl::OkStatus();
  }));
  return GetStation(backend, request.station(), *response.mutable_station());
}

absl::Status UpdateStation(Backend& backend, const v1::UpdateStationRequest& request,
                           v1::UpdateStationResponse& response, const std::string& author) {
  FOREWARN_RETURN_IF_ERROR(CheckColumnMapping(request.column_mapping()));
  StationRow row;
  bool changed = false;
  bool restart = false;
  bool measure_again = false;
  bool history_is_measured = false;
  const v1::Checkpoint empty_checkpoint = EmptyCheckpoint();
  const auto update = [&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(row, FindStation(sql, request.station()));
    if (request.has_column_mapping()) SaveColumnMapping(sql, row.id, request.column_mapping());
    FOREWARN_ASSIGN_OR_RETURN(const std::vector<std::string> added, AddFeatures(sql, row, request));
    const v1::Settings before = ReadSettings(sql, row.id);
    FOREWARN_ASSIGN_OR_RETURN(const v1::Settings settings, UpdatedSettings(before, request));
    FOREWARN_RETURN_IF_ERROR(CheckNamedFeatures(settings, ReadFeatures(sql, row.id)));
    FOREWARN_ASSIGN_OR_RETURN(const int baseline, UpdatedBaseline(sql, row, request));
    restart = baseline != row.baseline_position;
    changed = restart || !added.empty() ||
              !google::protobuf::util::MessageDifferencer::Equals(before, settings);
    if (!changed) return absl::OkStatus();
    measure_again = restart || !added.empty() || !MeasuresAlike(before, settings);
    ++row.revision;
    LogSettings(sql, row, author, before, settings);
    if (!added.empty()) LogStationChange(sql, row, author, "features", "", Abridged(added));
    if (restart) {
      LogStationChange(sql, row, author, "baseline",
                       absl::StrCat("position ", row.baseline_position),
                       absl::StrCat("position ", baseline));
    }
    row.baseline_position = baseline;
    row.sample_count = CountUsedBefore(sql, row, row.stored_sample_count + 1);
    SaveStation(sql, row);
    const CheckpointSizes old_sizes = backend.policy.SizesOf(sql, row.id);
    SaveSettings(sql, row.id, settings);
    DeleteForecasts(sql, row.id);
    if (measure_again) DeleteCheckpointsFrom(sql, row.id, 1);
    const CheckpointSizes sizes = backend.policy.SizesOf(sql, row.id);
    for (const int plan : {PlannedSamples(before), PlannedSamples(settings)}) {
      if (!sizes.Contains(plan) || sizes.BaseOf(plan) != old_sizes.BaseOf(plan)) {
        DeleteMeasurement(sql, row.id, plan);
      }
    }
    history_is_measured = sizes.NextForHistory(MeasuredSizes(sql, row.id)) == 0;
    if (restart) IssueVerdict(sql, row, empty_checkpoint);
    return absl::OkStatus();
  };
  FOREWARN_RETURN_IF_ERROR(backend.database->Write(update, [&] {
    if (measure_again) backend.checkpointer.Cancel(row.id);
  }));
  // Streams must hear of the restart before they get any checkpoint of the new baseline.
  if (restart) backend.notifier.Publish(row.name, &empty_checkpoint);
  if (changed) backend.checkpointer.Wake(row.id);
  if (changed && !measure_again) {
    AwaitCheckpoints(backend, row.name, {.history = history_is_measured}, kReforecastSeconds, [] {
      return false;
    }).IgnoreError();
  }
  return GetStation(backend, request.station(), *response.mutable_station());
}

absl::Status ListStationChanges(Backend& backend, const v1::ListStationChangesRequest& request,
                                v1::ListStationChangesResponse& response) {
  FOREWARN_ASSIGN_OR_RETURN(const int after, NumberAfter(request.page_token()));
  FOREWARN_ASSIGN_OR_RETURN(auto page, OpenPage(request, response, response.mutable_changes()));
  return backend.database->Read([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, request.station()));
    ScanStationChanges(sql, row.id, after, [&](int number, v1::StationChange& change) {
      return page.Add(number, change);
    });
    return absl::OkStatus();
  });
}

absl::Status DeleteStation(Backend& backend, const std::string& name) {
  StationRow row;
  const auto hide = [&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(row, FindStation(sql, name));
    HideStation(sql, row.id);
    return absl::OkStatus();
  };
  FOREWARN_RETURN_IF_ERROR(
      backend.database->WriteUrgently(hide, [&] { backend.checkpointer.Cancel(row.id); }));
  backend.classifiers.Forget(row.id);
  backend.notifier.Publish(name, nullptr);
  // The station is gone either way, and the next deletion or start removes what is left.
  backend.PurgeDeleted().IgnoreError();
  return absl::OkStatus();
}

absl::Status ListStations(Backend& backend, const v1::ListStationsRequest& request,
                          v1::ListStationsResponse& response) {
  FOREWARN_ASSIGN_OR_RETURN(auto page, OpenPage(request, response, response.mutable_stations()));
  return backend.database->Read([&](Sql& sql) {
    for (const StationRow& row : ReadStations(sql, request.page_token(), page.capacity() + 1)) {
      v1::Station station = Summarize(backend, sql, row);
      if (!page.Add(row.name, station)) break;
    }
    return absl::OkStatus();
  });
}

absl::Status GetStationSummary(Backend& backend, const std::string& name, v1::Station& station) {
  return backend.database->Read([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, name));
    station = Summarize(backend, sql, row);
    return absl::OkStatus();
  });
}

absl::Status GetStation(Backend& backend, const std::string& name, v1::Station& station) {
  return backend.database->Read([&](Sql& sql) -> absl::Status {
    FOREWARN_ASSIGN_OR_RETURN(const StationRow row, FindStation(sql, name));
    station = Summarize(backend, sql, row);
    for (v1::Feature& feature : ReadFeatures(sql, row.id)) {
      *station.add_features() = std::move(feature);
    }
    if (std::optional<v1::ColumnMapping> mapping = FindColumnMapping(sql, row.id)) {
      *station.mutable_column_mapping() = *std::move(mapping);
    }
    station.set_has_ranked_parts(HasRankedIds(sql, row.id));
    station.set_picked_sample_count(CountPickedSamples(sql, row.id));
    for (std::string& label : ReadLabels(sql, row.id)) station.add_labels(std::move(label));
    if (std::optional<v1::Checkpoint> checkpoint = FindForecast(
            sql, row.id, station.calibration_version(), station.verdict_sample_count())) {
      *station.add_checkpoints() = *std::move(checkpoint);
    }
    AddPace(sql, row, station);
    return absl::OkStatus();
  });
}

}  // namespace forewarn
