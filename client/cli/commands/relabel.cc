#include <fmt/format.h>

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/commands/changes.h"
#include "client/cli/commands/commands.h"
#include "client/cli/input.h"
#include "client/cli/shared_options.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

struct RelabelOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    list.AddTexts("ID_LABEL", ids_and_labels, "Pairs of a sample's ID and its new label")
        .Required();
    list.AddFlag("--new-label", allow_new_label, "Allow a label that no sample has yet");
    correction.Declare(list);
  }

  std::string station;
  std::vector<std::string> ids_and_labels;
  bool allow_new_label = false;
  CorrectionOptions correction;
};

absl::Status Relabel(const Context& context, const RelabelOptions& options) {
  const std::vector<std::string>& pairs = options.ids_and_labels;
  if (pairs.size() % 2 != 0) return Invalid("give each sample's ID and then its new label");
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(options.station));
  auto request = About<v1::CorrectSamplesRequest>(options.station);
  for (size_t i = 0; i < pairs.size(); i += 2) {
    const std::string* label = FindLabel(station.labels(), pairs[i + 1]);
    if (label == nullptr && !options.allow_new_label) {
      return Invalid("the station's labels are {}; pass --new-label to add {}",
                     fmt::join(station.labels(), ", "), Quoted(pairs[i + 1]));
    }
    v1::Correction& correction = *request.add_corrections();
    correction.set_sample_id(pairs[i]);
    correction.set_label(label != nullptr ? *label : std::string(Trim(pairs[i + 1])));
  }
  return CorrectAndPrint(context, client, options.correction, std::move(request), "Relabelled");
}

}  // namespace

Command RelabelCommand() {
  return {.name = "relabel",
          .summary = "Give samples other labels",
          .details =
              "Either all are changed or none. The history keeps the old labels, and the "
              "checkpoints affected are made again.",
          .example = "relabel line1 A-1041 scratch --reason 'second look'",
          .define = Runs(Relabel)};
}

}  // namespace forewarn::cli
