#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/cli/shared_options.h"
#include "client/views/station_text.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

struct ShowOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    AddWaitForHistory(list, wait);
  }

  std::string station;
  bool wait = false;
};

absl::Status Show(const Context& context, const ShowOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  if (options.wait) FOREWARN_RETURN_IF_ERROR(client.WaitForCheckpoints(options.station).status());
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetFullStation(options.station));
  PrintResult(context, station, views::StationText(station, StandardOutput()));
  return absl::OkStatus();
}

}  // namespace

Command ShowCommand() {
  return {
      .name = "show",
      .summary = "Show one station in full",
      .details = "Gives the verdict, the learning curve, the learners' ranking and the diagnosis.",
      .example = "show line1",
      .define = Runs(Show)};
}

}  // namespace forewarn::cli
