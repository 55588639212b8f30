#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/input.h"
#include "client/cli/output.h"
#include "client/cli/results.pb.h"
#include "client/cli/setting_names.h"
#include "client/cli/setting_options.h"
#include "client/cli/shared_options.h"
#include "client/cli/upload.h"
#include "client/views/station_text.h"
#include "common/invalid.h"
#include "common/number_format.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

struct SendOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    AddSampleFile(list, file);
    AddOrigin(list, file);
    AddWait(list, wait);
    list.AddFlag("--correct", correct,
                 "Replace stored samples that have the same ID and other content");
    AddSettings(list, settings);
    AddReadingOptions(list, file.reading);
  }

  std::string station;
  FileOptions file;
  bool wait = false;
  bool correct = false;
  v1::Settings settings;
};

// Gives the station the file's new features and column mapping, and the settings.
absl::Status UpdateForFile(const Client& client, const v1::Station& station, const Input& input,
                           const v1::Settings& settings) {
  auto request = About<v1::UpdateStationRequest>(station.name());
  request.mutable_add_features()->Add(input.features.end() - input.added_feature_count,
                                      input.features.end());
  if (input.mapping.SerializeAsString() != station.column_mapping().SerializeAsString()) {
    *request.mutable_column_mapping() = input.mapping;
  }
  v1::Settings merged = station.settings();
  MergeSettings(settings, merged);
  if (SettingsAsOptions(merged) != SettingsAsOptions(station.settings()))
    *request.mutable_settings() = settings;
  const bool changes =
      !request.add_features().empty() || request.has_column_mapping() || request.has_settings();
  return changes ? client.Call(request).status() : absl::OkStatus();
}

std::string SendSummary(const SendResult& result, const v1::Station& station) {
  std::string summary =
      fmt::format("Sent to {}: {} new, {} already there", station.name(),
                  Count(result.accepted_count()), Count(result.duplicate_count()));
  if (result.filled_count() > 0)
    summary += fmt::format(" ({} filled in)", Count(result.filled_count()));
  if (result.corrected_count() > 0) {
    summary += fmt::format(", {} corrected", Count(result.corrected_count()));
  }
  if (result.waiting_count() > 0) {
    summary += fmt::format(", {} waiting for a label", Count(result.waiting_count()));
  }
  if (!result.rejections().empty()) {
    summary += fmt::format(", {} rejected", Count(result.rejections_size()));
  }
  summary = StandardOutput().Paragraph(
      fmt::format("{}. It has {}.", summary, Counted(station.sample_count(), "sample")));
  if (station.checkpoint_state() != v1::CHECKPOINT_STATE_PENDING) {
    return summary + views::VerdictLine(station, StandardOutput());
  }
  return summary + "The verdict is being computed; `forewarn status` will show it.\n";
}

bool HasConflict(const SendResult& result) {
  return std::ranges::any_of(result.rejections(), [](const RowRejection& rejection) {
    return rejection.code() == v1::REJECTION_CODE_CONFLICT;
  });
}

absl::Status Send(const Context& context, const SendOptions& options) {
  const std::string& name = options.station;
  FOREWARN_RETURN_IF_ERROR(CheckName("the station's name", name));
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  absl::StatusOr<v1::Station> before = client.GetStation(name);
  if (!before.ok() && !absl::IsNotFound(before.status())) return before.status();
  const v1::Station known = before.value_or(v1::Station());
  FileOptions file = options.file;
  v1::Settings settings = options.settings;
  IgnoreFeaturesBySetting(known, file.reading.ignore, settings);
  FOREWARN_ASSIGN_OR_RETURN(Input input, LoadInputToStore(file, settings, known));
  FOREWARN_RETURN_IF_ERROR(CheckFits(input, known));
  if (known.has_ranked_parts() && !input.has_ids && file.origin == v1::ORIGIN_UNSPECIFIED) {
    return Invalid(
        "`next` has ranked rows for this station, and only their IDs tell it which were picked. "
        "Pass --id, or else --picked or --not-picked for all the rows");
  }
  FOREWARN_RETURN_IF_ERROR(SpellSettings(known, input.features, input.labels, settings));
  // A first file may well hold only defects.
  WarnIf(SpellGoodLabel(known, input.labels, settings));
  if (!before.ok()) {
    const absl::Status created = CreateStation(client, name, input, settings);
    // Another sender may have come first.
    if (!absl::IsAlreadyExists(created)) FOREWARN_RETURN_IF_ERROR(created);
    FOREWARN_ASSIGN_OR_RETURN(before, client.GetStation(name));
  }
  FOREWARN_RETURN_IF_ERROR(UpdateForFile(client, *before, input, settings));

  FOREWARN_ASSIGN_OR_RETURN(SendResult result, Upload(client, name, options.correct, input));
  if (input.added_feature_count > 0 && result.duplicate_count() < known.stored_sample_count()) {
    Tell(
        "Earlier samples lack the new features. To fill them in, send their files again with the "
        "new columns.",
        kDetailIndent);
  }
  if (options.file.shuffle == true && result.duplicate_count() > 0) {
    Tell("Rows that were already there keep their order; only a new station has them shuffled.",
         kDetailIndent);
  }
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station,
                            options.wait ? client.WaitForVerdict(name) : client.GetStation(name));

  result.set_name(name);
  result.set_sample_count(station.sample_count());
  result.set_verdict(station.verdict());
  result.set_message(station.message());
  PrintResult(context, result, SendSummary(result, station));
  if (result.rejections().empty()) return absl::OkStatus();
  return Invalid("{} not stored. Mend the file and send it again; the other rows will not double{}",
                 Counted(result.rejections_size(), "row was", "rows were"),
                 HasConflict(result) ? ". --correct replaces stored samples" : "");
}

}  // namespace

Command SendCommand() {
  return {.name = "send",
          .summary = "Send a file's samples to a station, which is created if need be",
          .details =
              "Sending the same file again adds nothing. The station remembers how its files are "
              "read, and a new column becomes a feature. Settings that are given replace the "
              "station's. The exit code is 1 if any row was rejected; the others are stored.",
          .example = "send line1 parts.csv --target-error 5% --wait",
          .define = Runs(Send)};
}

}  // namespace forewarn::cli
