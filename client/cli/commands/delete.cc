#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <string>

#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/cli/shared_options.h"
#include "common/invalid.h"
#include "common/number_format.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

struct DeleteOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    list.AddFlag("--yes", confirmed, "Do not ask");
  }

  std::string station;
  bool confirmed = false;
};

absl::Status ConfirmDeletion(const v1::Station& station) {
  const std::string loss =
      fmt::format("This deletes {} and its {} for good.", Quoted(station.name()),
                  Counted(station.stored_sample_count(), "sample"));
  if (isatty(STDIN_FILENO) == 0) {
    return Invalid("{} There is no terminal to ask at; confirm with --yes", loss);
  }
  Tell(loss + " Type the station's name to confirm:");
  std::string answer;
  std::getline(std::cin, answer);
  if (answer == station.name()) return absl::OkStatus();
  return Invalid("that is not the station's name; nothing was deleted");
}

absl::Status Delete(const Context& context, const DeleteOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(options.station));
  if (!options.confirmed) FOREWARN_RETURN_IF_ERROR(ConfirmDeletion(station));
  FOREWARN_ASSIGN_OR_RETURN(const auto response,
                            client.Call(About<v1::DeleteStationRequest>(options.station)));
  PrintResult(context, response, fmt::format("Deleted {}.\n", views::Printable(station.name())));
  return absl::OkStatus();
}

}  // namespace

Command DeleteCommand() {
  return {.name = "delete",
          .summary = "Delete a station and its samples for good",
          .details = "It asks first. export keeps a copy of the samples.",
          .example = "delete trial",
          .define = Runs(Delete)};
}

}  // namespace forewarn::cli
