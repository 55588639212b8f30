#include <string>

#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/commands/changes.h"
#include "client/cli/commands/commands.h"
#include "client/cli/shared_options.h"
#include "common/invalid.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

struct BaselineOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    list.AddText("ID", Into(sample_id), "The first sample to use");
    list.AddFlag("--next", next, "Use only samples yet to come").Excludes({"ID"});
    list.AddFlag("--all", all, "Use every sample again").Excludes({"ID", "--next"});
    AddWait(list, wait);
  }

  std::string station;
  std::string sample_id;
  bool next = false;
  bool all = false;
  bool wait = false;
};

absl::Status RestartBaseline(const Context& context, const BaselineOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(options.station));
  auto request = About<v1::UpdateStationRequest>(options.station);
  if (options.all || options.next) {
    request.set_baseline_position(options.all ? 1 : station.stored_sample_count() + 1);
  } else if (!options.sample_id.empty()) {
    request.set_baseline_sample_id(options.sample_id);
  } else {
    return Invalid("give the ID of the first sample to use, or --next, or --all");
  }
  return UpdateAndPrint(context, client, request, options.wait);
}

}  // namespace

Command BaselineCommand() {
  return {.name = "baseline",
          .summary = "Restart a station's checkpoints from a given sample",
          .details =
              "For when the product or the labelling standard has changed. Earlier samples stay "
              "stored.",
          .example = "baseline line1 A-2300",
          .define = Runs(RestartBaseline)};
}

}  // namespace forewarn::cli
