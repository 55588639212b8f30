#include <fmt/format.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/cli/audit.h"
#include "client/cli/client.h"
#include "client/cli/input.h"
#include "client/cli/offline/commands.h"
#include "client/cli/output.h"
#include "client/cli/output_file.h"
#include "client/cli/setting_names.h"
#include "client/cli/setting_options.h"
#include "client/cli/shared_options.h"
#include "client/cli/suspects_sheet.h"
#include "client/cli/upload.h"
#include "client/views/html/report.h"
#include "client/views/station_text.h"
#include "common/status_macros.h"
#include "proto/settings.h"
#include "server/rpc/server.h"

namespace forewarn::cli {
namespace {

struct AnalyzeOptions {
  void Declare(OptionList& list) {
    AddSampleFile(list, file);
    AddOrigin(list, file);
    AddFirst(list, file);
    AddThreads(list, threads);
    list.AddPath("--report", report, "Also write the result as one HTML page");
    list.AddPath("--suspects", suspects, "Also write all suspect labels, with their lines, as CSV");
    AddSettings(list, settings);
    AddReadingOptions(list, file.reading);
  }

  FileOptions file;
  std::optional<int> threads;
  std::string report;
  std::string suspects;
  v1::Settings settings;
};

// A private service in this process, with nothing on disk.
absl::StatusOr<Client> StartLocalService(std::optional<int> threads) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("forewarn"));
  ServerOptions options;
  options.threads = threads.value_or(0);
  options.cover_every_sample = true;
  FOREWARN_ASSIGN_OR_RETURN(const std::shared_ptr<Server> server, Server::Start(options));
  return Client::InProcess(server->InProcessChannel(), server);
}

// Null if the option was not given. A bad path is found before the training.
absl::StatusOr<std::unique_ptr<OutputFile>> OpenResult(const std::string& option,
                                                       const std::string& path,
                                                       const AnalyzeOptions& options) {
  if (path.empty()) return nullptr;
  FOREWARN_RETURN_IF_ERROR(CheckNotInput(option, path, options.file.path));
  return OutputFile::Open(path);
}

absl::Status WriteSuspects(const v1::Station& station, const Input& input, OutputFile& sheet) {
  const v1::Checkpoint* checkpoint = views::VerdictCheckpoint(station);
  const v1::LabelReview& review = checkpoint != nullptr ? checkpoint->diagnosis().review()
                                                        : v1::LabelReview::default_instance();
  FOREWARN_RETURN_IF_ERROR(sheet.Finish(SuspectsSheet(review, input)));
  Tell(fmt::format("Wrote {}{}.", Counted(review.suspects_size(), "suspect"),
                   review.suspects_size() < review.suspect_count()
                       ? ", the worst of " + Count(review.suspect_count())
                       : ""));
  return absl::OkStatus();
}

absl::Status Analyze(const Context& context, const AnalyzeOptions& options) {
  FOREWARN_RETURN_IF_ERROR(CheckSettings(options.settings));
  FOREWARN_ASSIGN_OR_RETURN(const auto page, OpenResult("--report", options.report, options));
  FOREWARN_ASSIGN_OR_RETURN(const auto sheet, OpenResult("--suspects", options.suspects, options));
  const v1::Station empty;
  FOREWARN_ASSIGN_OR_RETURN(Input input, LoadInputToStore(options.file, options.settings, empty));
  FOREWARN_RETURN_IF_ERROR(CheckFits(input, empty));
  NameRowsByLine(input);
  v1::Settings settings = options.settings;
  FOREWARN_RETURN_IF_ERROR(SpellSettings(empty, input.features, input.labels, settings));
  FOREWARN_RETURN_IF_ERROR(SpellGoodLabel(empty, input.labels, settings));

  const std::string name = NameAfterFile(options.file.path);
  FOREWARN_ASSIGN_OR_RETURN(const Client client, StartLocalService(options.threads));
  FOREWARN_RETURN_IF_ERROR(CreateStation(client, name, input, settings));
  FOREWARN_ASSIGN_OR_RETURN(const SendResult sent, Upload(client, name, /*correct=*/false, input));
  FOREWARN_RETURN_IF_ERROR(client.WaitForCheckpoints(name).status());
  FOREWARN_ASSIGN_OR_RETURN(v1::Station station, client.GetFullStation(name));
  // Nobody was told these verdicts, so the checkpoints are shown in their place.
  station.clear_issued_verdicts();

  if (sheet != nullptr) FOREWARN_RETURN_IF_ERROR(WriteSuspects(station, input, *sheet));
  // A result that goes to standard output has it to itself.
  const bool quiet = options.report == "-" || options.suspects == "-";
  if (context.json && !quiet) PrintJson(station);
  const views::LineOfSample line_of = [&](const std::string& id) { return input.lines.at(id); };
  if (!context.json && !quiet) {
    Tell("");
    Print(views::StationText(station, StandardOutput(), line_of));
  }
  if (page == nullptr) return absl::OkStatus();
  FOREWARN_ASSIGN_OR_RETURN(views::AuditRecord record, FetchAuditRecord(client, station));
  record.reading = input.reading;
  for (const RowRejection& row : sent.rejections()) {
    record.rejected_rows.push_back({row.line(), row.sample_id(), row.reason()});
  }
  FOREWARN_RETURN_IF_ERROR(page->Finish(views::ReportPage(station, record, line_of)));
  if (!quiet) Tell(fmt::format("Wrote the report to {}.", options.report));
  return absl::OkStatus();
}

}  // namespace

Command AnalyzeCommand() {
  return {.name = "analyze",
          .summary = "Give the verdict on a file, with no server",
          .details = "Does what send and show would, in this process, and stores nothing.",
          .example = "analyze parts.csv --target-error 5% --report parts.html",
          .define = Runs(Analyze)};
}

}  // namespace forewarn::cli
