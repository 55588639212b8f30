#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "client/cli/client.h"
#include "client/cli/commands.h"
#include "client/cli/input.h"
#include "client/cli/output.h"
#include "client/cli/output_file.h"
#include "client/cli/resend.h"
#include "client/cli/upload.h"
#include "client/views/html.h"
#include "client/views/station_text.h"
#include "common/invalid.h"
#include "proto/limits.h"
#include "proto/rules.h"
#include "proto/settings.h"

namespace forewarn::cli {
namespace {

// Checks beforehand what would otherwise refuse the file's later rows.
absl::Status CheckFits(const Input& input, const v1::Station& station) {
  std::set<std::string> labels(station.labels().begin(), station.labels().end());
  labels.insert(input.labels.begin(), input.labels.end());
  if (labels.size() > kMaxLabels) {
    return Invalid("the station would have {} labels, and the limit is {}; check --label",
                   labels.size(), kMaxLabels);
  }
  const size_t most = StationCapacity(input.features.size());
  if (input.samples.size() > most) {
    return Invalid("the file has {} rows; a station with these features holds at most {}",
                   Count(input.samples.size()), Count(most));
  }
  return absl::OkStatus();
}

absl::Status Create(const Client& client, const std::string& name, const Input& input,
                    const v1::Settings& settings) {
  auto request = About<v1::CreateStationRequest>(name);
  request.mutable_features()->Add(input.features.begin(), input.features.end());
  *request.mutable_settings() = settings;
  return client.Call(request).status();
}

absl::Status UpdateSettings(const Client& client, const v1::Station& station,
                            const v1::Settings& settings) {
  v1::Settings merged = station.settings();
  merged.MergeFrom(settings);
  if (merged.SerializeAsString() == station.settings().SerializeAsString()) return absl::OkStatus();
  auto request = About<v1::UpdateStationRequest>(station.name());
  *request.mutable_settings() = settings;
  return client.Call(request).status();
}

std::string Summary(const SendResult& result, const v1::Station& station) {
  std::string summary =
      fmt::format("Sent to {}: {} new, {} already there", station.name(),
                  Count(result.accepted_count()), Count(result.duplicate_count()));
  if (result.corrected_count() > 0) {
    summary += fmt::format(", {} corrected", Count(result.corrected_count()));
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

// Without a station to look them up in, only their lines tell derived IDs apart.
void NameSamplesByLine(const Input& input, v1::Station& station) {
  const auto rename = [&input](std::string& id) {
    if (const auto line = input.lines.find(id); line != input.lines.end() && IsDerivedId(id)) {
      id = fmt::format("line {}", line->second);
    }
  };
  for (v1::Checkpoint& checkpoint : *station.mutable_checkpoints()) {
    v1::Diagnosis& diagnosis = *checkpoint.mutable_diagnosis();
    rename(*diagnosis.mutable_drift()->mutable_first_sample_id());
    for (v1::Suspect& suspect : *diagnosis.mutable_review()->mutable_suspects()) {
      rename(*suspect.mutable_sample_id());
    }
  }
}

}  // namespace

absl::Status Send(const Arguments& arguments) {
  const std::string& name = arguments.station;
  FOREWARN_RETURN_IF_ERROR(CheckName("the station's name", name));
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  absl::StatusOr<v1::Station> before = client.GetStation(name);
  if (!before.ok() && !absl::IsNotFound(before.status())) return before.status();
  const v1::Station known = before.value_or(v1::Station());
  FOREWARN_ASSIGN_OR_RETURN(Input input, LoadInput(arguments.file, arguments, &known));
  FOREWARN_RETURN_IF_ERROR(CheckFits(input, known));
  FOREWARN_RETURN_IF_ERROR(CheckReadAsBefore(client, known, input, arguments.reading));
  v1::Settings settings = arguments.settings;
  // A first file may well hold only defects.
  WarnIf(SpellGoodLabel(known, input.labels, settings));
  if (!before.ok()) {
    const absl::Status created = Create(client, name, input, settings);
    // Another sender may have come first.
    if (!absl::IsAlreadyExists(created)) FOREWARN_RETURN_IF_ERROR(created);
    FOREWARN_ASSIGN_OR_RETURN(before, client.GetStation(name));
  }
  FOREWARN_RETURN_IF_ERROR(UpdateSettings(client, *before, settings));

  FOREWARN_ASSIGN_OR_RETURN(SendResult result, Upload(client, name, arguments.correct, input));
  if (arguments.shuffle == true && result.duplicate_count() > 0) {
    Tell("Rows that were already there keep their order; only a new station has them shuffled.",
         kDetailIndent);
  }
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, arguments.wait
                                                           ? client.WaitForCheckpoints(name)
                                                           : client.GetStation(name));

  result.set_name(name);
  result.set_sample_count(station.sample_count());
  result.set_verdict(station.verdict());
  result.set_message(station.message());
  PrintResult(arguments, result, Summary(result, station));
  if (result.rejections().empty()) return absl::OkStatus();
  return Invalid("{} not stored. Mend the file and send it again; the other rows will not double{}",
                 Counted(result.rejections_size(), "row was", "rows were"),
                 result.rejections_size() == std::ssize(input.rejected)
                     ? ""
                     : ". --correct replaces stored samples");
}

absl::Status Analyze(const Arguments& arguments) {
  FOREWARN_RETURN_IF_ERROR(CheckSettings(arguments.settings));
  std::unique_ptr<OutputFile> page;
  if (!arguments.output.empty()) {
    std::error_code ignored;
    if (std::filesystem::equivalent(arguments.output, arguments.file, ignored)) {
      return Invalid("--report would overwrite the samples; give the page a name of its own");
    }
    FOREWARN_ASSIGN_OR_RETURN(page, OutputFile::Open(arguments.output));
  }
  const v1::Station empty;
  FOREWARN_ASSIGN_OR_RETURN(Input input, LoadInput(arguments.file, arguments, &empty));
  FOREWARN_RETURN_IF_ERROR(CheckFits(input, empty));
  v1::Settings settings = arguments.settings;
  FOREWARN_RETURN_IF_ERROR(SpellGoodLabel(empty, input.labels, settings));

  const std::string name = NameAfterFile(arguments.file);
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::InProcess(arguments));
  FOREWARN_RETURN_IF_ERROR(Create(client, name, input, settings));
  FOREWARN_RETURN_IF_ERROR(Upload(client, name, /*correct=*/false, input).status());
  FOREWARN_RETURN_IF_ERROR(client.WaitForCheckpoints(name).status());
  FOREWARN_ASSIGN_OR_RETURN(v1::Station station, client.GetFullStation(name));

  const bool page_only = arguments.output == "-";
  if (arguments.json && !page_only) PrintJson(station);
  NameSamplesByLine(input, station);
  if (!arguments.json && !page_only) {
    Tell("");
    Print(views::StationText(station, StandardOutput()));
  }
  if (page == nullptr) return absl::OkStatus();
  FOREWARN_RETURN_IF_ERROR(page->Finish(views::ReportPage(station)));
  if (!page_only) Tell(fmt::format("Wrote the report to {}.", arguments.output));
  return absl::OkStatus();
}

}  // namespace forewarn::cli
