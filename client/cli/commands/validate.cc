#include <span>
#include <string>
#include <vector>

#include "client/cli/batches.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/cli/progress.h"
#include "client/cli/shared_options.h"
#include "client/views/classifier_text.h"
#include "common/invalid.h"
#include "common/number_format.h"

namespace forewarn::cli {
namespace {

// Above those of a failure and of a wrong command line.
constexpr int kExitBroken = 3;
constexpr int kExitUndecided = 4;

struct ValidateOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    AddFile(list, file);
    file.keep_order = true;
    AddLearner(list, learner);
    list.AddFlag("--skip-seen", skip_seen,
                 "Leave out rows that the station has seen, instead of refusing the file");
    list.AddFlag("--strict", strict, "Exit with 4 if the rows neither confirm nor break a limit");
    AddReadingOptions(list, file.reading);
  }

  std::string station;
  FileOptions file;
  std::string learner;
  bool skip_seen = false;
  bool strict = false;
};

absl::StatusOr<v1::ValidateResponse> RequestValidation(const Client& client,
                                                       const ValidateOptions& options,
                                                       Input& input) {
  const Progress progress("Validating");
  auto requests = InBatches<v1::ValidateRequest>(options.station, input.features, input.samples);
  requests.front().set_learner(options.learner);
  requests.front().set_skip_seen(options.skip_seen);
  return client.Call(requests);
}

absl::StatusOr<int> Validate(const Context& context, const ValidateOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(options.station));
  FOREWARN_ASSIGN_OR_RETURN(Input input, LoadInput(options.file, 0, &station));
  if (input.samples.empty()) return Invalid("no row has a label; name their column with --label");
  // The rows that cannot be read may be just those that the classifier gets wrong.
  if (!input.rejected.empty()) {
    return Invalid("{} be read; mend the file first",
                   Counted(input.rejected.size(), "row cannot", "rows cannot"));
  }
  FOREWARN_RETURN_IF_ERROR(client.WaitForVerdict(options.station).status());
  const absl::StatusOr<v1::ValidateResponse> result = RequestValidation(client, options, input);
  if (absl::IsAlreadyExists(result.status()) && !options.skip_seen) {
    return Invalid("{}; --skip-seen leaves the others out", std::string{result.status().message()});
  }
  FOREWARN_RETURN_IF_ERROR(result.status());
  PrintResult(context, *result, views::ValidationText(*result, StandardOutput()));
  if (result->outcome() == v1::OUTCOME_BROKEN) return kExitBroken;
  return options.strict && result->outcome() != v1::OUTCOME_CONFIRMED ? kExitUndecided : 0;
}

}  // namespace

Command ValidateCommand() {
  return {.name = "validate",
          .summary = "Test the station's classifier on labelled rows that it has not seen",
          .details =
              "Gives exact bounds on the error, escapes and overkill, and holds them against the "
              "station's limits. The exit code is 3 if a limit is broken. Nothing is stored.",
          .example = "validate line1 next_week.csv",
          .define = Runs(Validate)};
}

}  // namespace forewarn::cli
