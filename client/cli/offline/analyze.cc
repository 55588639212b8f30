#include <fmt/format.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/cli/audit.h"
#include "client/cli/client.h"
#include "client/cli/input.h"
#include "client/cli/offline/commands.h"
#include "client/cli/output.h"
#include "client/cli/output_file.h"
#include "client/cli/save_model.h"
#include "client/cli/setting_names.h"
#include "client/cli/setting_options.h"
#include "client/cli/shared_options.h"
#include "client/cli/suggestions.h"
#include "client/cli/suspects_sheet.h"
#include "client/cli/upload.h"
#include "client/views/html/report.h"
#include "client/views/station_text.h"
#include "common/invalid.h"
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
    list.AddPath("--model", model, "Also save the classifier as an ONNX file");
    list.AddPath("--next", next,
                 "Also write the unlabelled rows that are best labelled next, as CSV");
    AddSuggestionCount(list, count);
    list.AddPaths("--add", added, "A file that --next wrote, with its labels filled in");
    AddSettings(list, settings);
    AddReadingOptions(list, file.reading);
  }

  FileOptions file;
  std::optional<int> threads;
  std::string report;
  std::string model;
  std::string suspects;
  std::string next;
  std::optional<int> count;
  std::vector<std::string> added;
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

// Their rows keep the lines that they have in the main file.
absl::Status AddSheets(const Client& client, const std::string& name, const AnalyzeOptions& options,
                       Input& input) {
  for (const std::string& path : options.added) {
    FOREWARN_RETURN_IF_ERROR(CheckNotInput("--next", options.next, path));
    FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(name));
    FOREWARN_ASSIGN_OR_RETURN(Input sheet, LoadInput({path, {}}, 0, &station));
    input.lines.insert(sheet.lines.begin(), sheet.lines.end());
    FOREWARN_RETURN_IF_ERROR(Upload(client, name, /*correct=*/false, sheet).status());
  }
  return absl::OkStatus();
}

absl::Status WriteNext(const Client& client, const std::string& name, const AnalyzeOptions& options,
                       Input& input, OutputFile& sheet) {
  FOREWARN_ASSIGN_OR_RETURN(const Suggested suggested, Suggest(client, name, options.count, input));
  FOREWARN_RETURN_IF_ERROR(sheet.Finish(SheetToLabel(input, suggested)));
  Tell(fmt::format(
      "Wrote {} to label. Fill in the labels there, since that file says which rows were "
      "picked, and then pass it with --add.",
      Counted(suggested.rows.size(), "row")));
  return absl::OkStatus();
}

absl::Status Analyze(const Context& context, const AnalyzeOptions& options) {
  FOREWARN_RETURN_IF_ERROR(CheckSettings(options.settings));
  FOREWARN_ASSIGN_OR_RETURN(const auto page, OpenResult("--report", options.report, options));
  FOREWARN_ASSIGN_OR_RETURN(const auto sheet, OpenResult("--suspects", options.suspects, options));
  FOREWARN_ASSIGN_OR_RETURN(const auto next, OpenResult("--next", options.next, options));
  if (options.model == "-") return Invalid("--model needs the name of a file");
  FOREWARN_ASSIGN_OR_RETURN(const auto model, OpenResult("--model", options.model, options));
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
  FOREWARN_RETURN_IF_ERROR(AddSheets(client, name, options, input));
  FOREWARN_RETURN_IF_ERROR(client.WaitForCheckpoints(name).status());
  FOREWARN_ASSIGN_OR_RETURN(v1::Station station, client.GetFullStation(name));
  // Nobody was told these verdicts, so the checkpoints are shown in their place.
  station.clear_issued_verdicts();

  if (sheet != nullptr) FOREWARN_RETURN_IF_ERROR(WriteSuspects(station, input, *sheet));
  if (next != nullptr) FOREWARN_RETURN_IF_ERROR(WriteNext(client, name, options, input, *next));
  // A result that goes to standard output has it to itself.
  const bool quiet = options.report == "-" || options.suspects == "-" || options.next == "-";
  if (context.json && !quiet) PrintJson(station);
  const views::LineOfSample line_of = [&](const std::string& id) { return input.lines.at(id); };
  if (!context.json && !quiet) {
    Tell("");
    Print(views::StationText(station, StandardOutput(), line_of));
  }
  if (model != nullptr) {
    FOREWARN_RETURN_IF_ERROR(
        SaveModel(client, About<v1::ExportModelRequest>(name), *model).status());
    Tell(fmt::format("Wrote the classifier to {}.", options.model));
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
