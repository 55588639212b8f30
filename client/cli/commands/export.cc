#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/cli/output_file.h"
#include "client/cli/progress.h"
#include "client/cli/setting_options.h"
#include "client/cli/shared_options.h"
#include "client/files/export_writer.h"
#include "common/number_format.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

struct ExportOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    AddOutput(list, output, "Default: standard output");
    list.AddFlag("--all", all, "Include the samples before the baseline");
  }

  std::string station;
  std::string output;
  bool all = false;
};

absl::Status Export(const Context& context, const ExportOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(options.station));
  auto request = About<v1::ListSamplesRequest>(options.station);
  request.set_include_unused(options.all);
  if (context.json && options.output.empty()) {
    FOREWARN_ASSIGN_OR_RETURN(const auto list, client.List(request));
    PrintJson(list);
    return absl::OkStatus();
  }
  FOREWARN_ASSIGN_OR_RETURN(const auto file, OutputFile::Open(options.output));
  const std::vector features(station.features().begin(), station.features().end());
  std::string csv;
  const bool with_origin = station.picked_sample_count() > 0;
  AppendExportHeader(features, csv, with_origin);
  int count = 0;
  std::optional<Progress> progress;
  if (!options.output.empty()) progress.emplace("Exporting", station.sample_count());
  FOREWARN_RETURN_IF_ERROR(client.ForEachPage(request, [&](const v1::ListSamplesResponse& page) {
    for (const v1::StoredSample& stored : page.samples()) {
      // A sample that arrived since the header was written might not fit it.
      if (stored.retracted() || stored.position() > station.stored_sample_count()) continue;
      AppendExportRow(features, stored.sample(), csv, with_origin);
      ++count;
    }
    if (progress) progress->Update(count);
    return file->Write(std::exchange(csv, ""));
  }));
  progress.reset();
  FOREWARN_RETURN_IF_ERROR(file->Finish());
  file->Announce(context, Counted(count, "sample"));
  if (const std::string settings = SettingsAsOptions(station.settings()); !settings.empty()) {
    Tell("The file holds neither settings nor the history of corrections. The settings are:" +
         settings);
  }
  return absl::OkStatus();
}

}  // namespace

Command ExportCommand() {
  return {.name = "export",
          .summary = "Write a station's samples as CSV",
          .details = "send reads the file back exactly, with IDs, parts, operators and lots.",
          .example = "export line1 -o line1.csv",
          .define = Runs(Export)};
}

}  // namespace forewarn::cli
