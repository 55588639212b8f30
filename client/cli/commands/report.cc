#include "client/views/html/report.h"

#include <unistd.h>

#include <algorithm>
#include <functional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "client/cli/audit.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/input.h"
#include "client/cli/output_file.h"
#include "client/cli/shared_options.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

struct ReportOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    AddOutput(list, output, "Default: STATION.html, or standard output if that is redirected");
    AddWaitForHistory(list, wait);
    list.AddPath("--file", file.path, "The file that was sent, to give the suspects' lines");
    AddReadingOptions(list, file.reading);
  }

  std::string station;
  std::string output;
  bool wait = false;
  FileOptions file;
};

// A station's name may hold slashes and dots.
std::string PageName(std::string station) {
  std::ranges::replace_if(
      station, [](char c) { return absl::ascii_isascii(c) && !absl::ascii_isalnum(c) && c != '-'; },
      '_');
  return station + ".html";
}

absl::Status Report(const Context& context, const ReportOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  if (options.wait) FOREWARN_RETURN_IF_ERROR(client.WaitForCheckpoints(options.station).status());
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetFullStation(options.station));
  Input input;
  views::LineOfSample line_of;
  if (!options.file.path.empty()) {
    FOREWARN_RETURN_IF_ERROR(CheckNotInput("--output", options.output, options.file.path));
    FOREWARN_ASSIGN_OR_RETURN(input, LoadInputToStore(options.file, {}, station));
    line_of = std::bind_front(&Input::LineOf, &input);
  }
  FOREWARN_ASSIGN_OR_RETURN(const views::AuditRecord record, FetchAuditRecord(client, station));
  const bool needs_file = options.output.empty() && (context.json || isatty(STDOUT_FILENO) == 1);
  FOREWARN_ASSIGN_OR_RETURN(
      const auto page, OutputFile::Open(needs_file ? PageName(station.name()) : options.output));
  FOREWARN_RETURN_IF_ERROR(page->Finish(views::ReportPage(station, record, line_of)));
  page->Announce(context, "the report");
  return absl::OkStatus();
}

}  // namespace

Command ReportCommand() {
  return {.name = "report",
          .summary = "Write one station as an HTML page",
          .details = "The page needs no other file and no network.",
          .example = "report line1 -o line1.html",
          .define = Runs(Report)};
}

}  // namespace forewarn::cli
