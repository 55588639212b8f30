#include <fmt/core.h>

#include <optional>
#include <string>

#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/cli/output_file.h"
#include "client/cli/shared_options.h"
#include "client/cli/suggestions.h"
#include "common/invalid.h"
#include "common/number_format.h"

namespace forewarn::cli {
namespace {

struct NextOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    AddFile(list, file);
    AddSuggestionCount(list, count);
    AddOutput(list, output, "Write the rows as CSV, to be labelled and sent");
    AddReadingOptions(list, file.reading);
  }

  std::string station;
  FileOptions file;
  std::optional<int> count;
  std::string output;
};

views::Listing ListSuggestions(const v1::SuggestSamplesResponse& response, const Input& input) {
  views::Listing listing = {{"ID", "Line", "Why"}, "lrl", {}};
  for (const v1::Suggestion& suggestion : response.suggestions()) {
    listing.rows.push_back(
        {suggestion.id(), Count(input.LineOf(suggestion.id())),
         std::string(suggestion.picked() ? "picked to train on" : "drawn to test on")});
  }
  return listing;
}

absl::Status Next(const Context& context, const NextOptions& options) {
  FOREWARN_RETURN_IF_ERROR(CheckNotInput("--output", options.output, options.file.path));
  FOREWARN_ASSIGN_OR_RETURN(const auto sheet, OutputFile::Open(options.output));
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(options.station));
  FOREWARN_ASSIGN_OR_RETURN(Input input, LoadUnlabelled(options.file, station));
  if (!input.has_ids) {
    return Invalid(
        "name the column of the rows' IDs with --id; the station knows a suggested row by it when "
        "its label arrives");
  }
  FOREWARN_RETURN_IF_ERROR(client.WaitForVerdict(options.station).status());
  FOREWARN_ASSIGN_OR_RETURN(const Suggested suggested,
                            Suggest(client, options.station, options.count, input));
  const v1::SuggestSamplesResponse& response = suggested.response;
  if (response.known_count() > 0) {
    Tell(fmt::format("The station already has {} of the rows.", Count(response.known_count())));
  }
  if (options.output.empty()) {
    PrintResult(context, response, StandardOutput().Table(ListSuggestions(response, input)));
  } else {
    FOREWARN_RETURN_IF_ERROR(sheet->Finish(SheetToLabel(input, suggested)));
    if (context.json && options.output != "-") PrintJson(response);
    if (!context.json)
      sheet->Announce(context, Counted(response.suggestions_size(), "row") + " to label");
  }
  if (!suggested.rows.empty()) Tell("Label all of them, send them, and then ask again.");
  return absl::OkStatus();
}

}  // namespace

Command NextCommand() {
  return {.name = "next",
          .summary = "Say which of a file's rows to label next",
          .details =
              "Four in five are those that the classifier can learn most from. The fifth is drawn "
              "at random, to test it. The station remembers which is which, and leaves out the "
              "rows that it has.",
          .example = "next line1 waiting.csv --id serial -o to_label.csv",
          .define = Runs(Next)};
}

}  // namespace forewarn::cli
