#include <fmt/format.h>

#include <algorithm>

#include "client/cli/client.h"
#include "client/cli/commands.h"
#include "client/cli/input.h"
#include "client/cli/output.h"
#include "client/cli/output_file.h"
#include "client/cli/progress.h"
#include "client/files/export_writer.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

std::string LineOf(const LinesById& lines, const std::string& id) {
  const auto found = lines.find(id);
  return found == lines.end() ? "" : std::to_string(found->second);
}

std::string SuspectsCsv(const v1::LabelReview& review, const LinesById& lines) {
  std::string csv = "sample_id,label,suggested_label,wrong_share,operator,part,line\n";
  for (const v1::Suspect& suspect : review.suspects()) {
    csv += fmt::format("{},{},{},{:.3f},{},{},{}\n", CsvText(suspect.sample_id()),
                       CsvText(suspect.label()), CsvText(suspect.suggested_label()),
                       suspect.wrong_share(), CsvText(suspect.operator_()), CsvText(suspect.part()),
                       LineOf(lines, suspect.sample_id()));
  }
  return csv;
}

absl::Status Correct(const Client& client, const Arguments& arguments,
                     v1::CorrectSamplesRequest request, std::string_view done) {
  request.set_station(arguments.station);
  request.set_reason(arguments.reason);
  FOREWARN_ASSIGN_OR_RETURN(const auto response, client.Call(request));
  const int unchanged = request.corrections_size() - response.changed_count();
  PrintResult(arguments, response,
              fmt::format("{} {}{}.\n", done, Counted(response.changed_count(), "sample"),
                          unchanged > 0 ? fmt::format("; {} needed no change", unchanged) : ""));
  return arguments.wait ? client.WaitForCheckpoints(arguments.station).status() : absl::OkStatus();
}

// The options that give a new station the same settings.
std::string SettingsOptions(const v1::Settings& settings) {
  std::string options;
  const auto add = [&options](bool given, std::string_view name, const auto& value) {
    if (given) options += fmt::format(" --{} {}", name, value);
  };
  add(settings.has_target_error(), "target-error", settings.target_error());
  add(settings.has_planned_samples(), "planned-samples", settings.planned_samples());
  add(settings.has_good_label(), "good-label", ShellWord(settings.good_label()));
  add(settings.has_max_escape(), "max-escape", settings.max_escape());
  add(settings.has_max_overkill(), "max-overkill", settings.max_overkill());
  add(settings.has_seed(), "seed", settings.seed());
  return settings.rbf_svm() ? options + " --rbf-svm" : options;
}

}  // namespace

absl::Status ListSuspects(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(arguments.station));
  Input input;
  if (!arguments.file.empty()) {
    FOREWARN_ASSIGN_OR_RETURN(input, LoadInput(arguments.file, arguments, &station));
  }
  const v1::Checkpoint* checkpoint = views::VerdictCheckpoint(station);
  v1::LabelReview review;
  if (checkpoint != nullptr) review = checkpoint->diagnosis().review();
  auto& suspects = *review.mutable_suspects();
  if (arguments.limit && *arguments.limit < suspects.size()) {
    suspects.DeleteSubrange(*arguments.limit, suspects.size() - *arguments.limit);
  }
  Tell(checkpoint == nullptr
           ? "There is no checkpoint yet, so no label has been judged."
           : fmt::format("{} among the first {} samples{}.{}",
                         Counted(review.suspect_count(), "suspect"),
                         Count(checkpoint->sample_count()),
                         suspects.size() < review.suspect_count()
                             ? fmt::format("; these are the worst {}", Count(suspects.size()))
                             : "",
                         station.verdict_outdated() ? " The list predates the last change." : ""));
  if (arguments.csv) {
    Print(SuspectsCsv(review, input.lines));
    return absl::OkStatus();
  }
  views::Listing listing = views::ListSuspects(review, suspects.size());
  if (!arguments.file.empty()) {
    listing.headings.emplace_back("Line");
    listing.alignment += 'r';
    for (int i = 0; i < suspects.size(); ++i) {
      listing.rows[i].emplace_back(LineOf(input.lines, suspects[i].sample_id()));
    }
  }
  PrintResult(arguments, review, suspects.empty() ? "" : StandardOutput().Table(listing));
  return absl::OkStatus();
}

absl::Status Relabel(const Arguments& arguments) {
  const std::vector<std::string>& pairs = arguments.operands;
  if (pairs.size() % 2 != 0) return Invalid("give each sample's ID and then its new label");
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(arguments.station));
  v1::CorrectSamplesRequest request;
  for (size_t i = 0; i < pairs.size(); i += 2) {
    const std::string* label = FindLabel(station.labels(), pairs[i + 1]);
    if (label == nullptr && !arguments.confirmed) {
      return Invalid("the station's labels are {}; pass --new-label to add {}",
                     fmt::join(station.labels(), ", "), Quoted(pairs[i + 1]));
    }
    v1::Correction& correction = *request.add_corrections();
    correction.set_sample_id(pairs[i]);
    correction.set_label(label != nullptr ? *label : std::string(Trim(pairs[i + 1])));
  }
  return Correct(client, arguments, std::move(request), "Relabelled");
}

absl::Status Retract(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  v1::CorrectSamplesRequest request;
  for (const std::string& id : arguments.operands) {
    v1::Correction& correction = *request.add_corrections();
    correction.set_sample_id(id);
    correction.set_retracted(!arguments.restore);
  }
  return Correct(client, arguments, std::move(request),
                 arguments.restore ? "Restored" : "Retracted");
}

absl::Status ShowHistory(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  auto request = About<v1::ListSampleChangesRequest>(arguments.station);
  request.set_sample_id(arguments.sample_id);
  FOREWARN_ASSIGN_OR_RETURN(const auto list, client.List(request));
  views::Listing listing = {{"When", "Sample", "Before", "After", "By", "Reason"}, "llllll", {}};
  for (const v1::SampleChange& change : list.changes()) {
    const v1::StoredSample& before = change.before();
    listing.rows.push_back({views::Moment(change.time().seconds()), before.sample().id(),
                            before.retracted() ? "(retracted)" : before.sample().label(),
                            change.retracted() ? "(retracted)" : change.label(), change.author(),
                            change.reason()});
  }
  PrintListing(arguments, list, listing, "No sample has been corrected.");
  return absl::OkStatus();
}

absl::Status Export(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(arguments.station));
  auto request = About<v1::ListSamplesRequest>(arguments.station);
  request.set_include_unused(arguments.all);
  if (arguments.json && arguments.output.empty()) {
    FOREWARN_ASSIGN_OR_RETURN(const auto list, client.List(request));
    PrintJson(list);
    return absl::OkStatus();
  }
  FOREWARN_ASSIGN_OR_RETURN(const auto file, OutputFile::Open(arguments.output));
  const std::vector features(station.features().begin(), station.features().end());
  std::string csv;
  AppendExportHeader(features, csv);
  int count = 0;
  std::optional<Progress> progress;
  if (!arguments.output.empty()) progress.emplace("Exporting", station.sample_count());
  FOREWARN_RETURN_IF_ERROR(client.ForEachPage(request, [&](const v1::ListSamplesResponse& page) {
    for (const v1::StoredSample& stored : page.samples()) {
      if (stored.retracted()) continue;
      AppendExportRow(features, stored.sample(), csv);
      ++count;
    }
    if (progress) progress->Update(count);
    return file->Write(std::exchange(csv, ""));
  }));
  progress.reset();
  FOREWARN_RETURN_IF_ERROR(file->Finish());
  file->Announce(arguments, Counted(count, "sample"));
  if (const std::string options = SettingsOptions(station.settings()); !options.empty()) {
    Tell("The file holds no settings. For the same verdict, send it with:" + options);
  }
  return absl::OkStatus();
}

}  // namespace forewarn::cli
