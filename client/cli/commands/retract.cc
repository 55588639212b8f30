#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/commands/changes.h"
#include "client/cli/commands/commands.h"
#include "client/cli/shared_options.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

struct RetractOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    list.AddTexts("ID", ids, "The samples' IDs").Required();
    list.AddFlag("--restore", restore, "Take them back in");
    correction.Declare(list);
  }

  std::string station;
  std::vector<std::string> ids;
  bool restore = false;
  CorrectionOptions correction;
};

absl::Status Retract(const Context& context, const RetractOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  auto request = About<v1::CorrectSamplesRequest>(options.station);
  for (const std::string& id : options.ids) {
    v1::Correction& correction = *request.add_corrections();
    correction.set_sample_id(id);
    correction.set_retracted(!options.restore);
  }
  return CorrectAndPrint(context, client, options.correction, std::move(request),
                         options.restore ? "Restored" : "Retracted");
}

}  // namespace

Command RetractCommand() {
  return {.name = "retract",
          .summary = "Leave samples out of the checkpoints",
          .details = "They stay stored, and sending them again changes nothing.",
          .example = "retract line1 A-1041 A-1042 --reason 'blurred'",
          .define = Runs(Retract)};
}

}  // namespace forewarn::cli
