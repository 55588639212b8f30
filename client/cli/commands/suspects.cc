#include <fmt/format.h>

#include <functional>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/input.h"
#include "client/cli/output.h"
#include "client/cli/output_file.h"
#include "client/cli/shared_options.h"
#include "client/cli/suspects_sheet.h"
#include "client/views/diagnosis_sections.h"
#include "common/number_format.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

struct SuspectsOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    list.AddFlag("--csv", csv, "Print CSV").Excludes({"--json"});
    list.AddCount("--limit", Into(limit), "List only this many");
    list.AddPath("--file", file.path, "The file that was sent, to give line numbers");
    AddReadingOptions(list, file.reading);
  }

  std::string station;
  bool csv = false;
  std::optional<int> limit;
  FileOptions file;
};

absl::Status ListSuspects(const Context& context, const SuspectsOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(options.station));
  Input input;
  if (!options.file.path.empty()) {
    FOREWARN_ASSIGN_OR_RETURN(input, LoadInputToStore(options.file, {}, station));
  }
  const v1::Checkpoint* checkpoint = views::VerdictCheckpoint(station);
  v1::LabelReview review;
  if (checkpoint != nullptr) review = checkpoint->diagnosis().review();
  auto& suspects = *review.mutable_suspects();
  if (options.limit && *options.limit < suspects.size()) {
    suspects.DeleteSubrange(*options.limit, suspects.size() - *options.limit);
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
  if (checkpoint != nullptr && review.suspect_count() == 0 &&
      checkpoint->diagnosis().doubt() == v1::DOUBT_NO_BETTER_THAN_GUESS) {
    Tell("No label is suspected while no learner beats the guess.");
  }
  if (options.csv) {
    FOREWARN_ASSIGN_OR_RETURN(const auto output, OutputFile::Open(""));
    return output->Finish(SuspectsSheet(review, input));
  }
  views::LineOfSample line_of;
  if (!options.file.path.empty()) line_of = std::bind_front(&Input::LineOf, &input);
  const views::Listing listing = views::ListSuspects(review, suspects.size(), line_of);
  PrintResult(context, review, suspects.empty() ? "" : StandardOutput().Table(listing));
  return absl::OkStatus();
}

}  // namespace

Command SuspectsCommand() {
  return {.name = "suspects",
          .summary = "List the samples that nearly every learner gets wrong",
          .details = "The worst come first. Look at each part before changing its label.",
          .example = "suspects line1 --csv > suspects.csv",
          .define = Runs(ListSuspects)};
}

}  // namespace forewarn::cli
