#include <fmt/format.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/commands/changes.h"
#include "client/cli/commands/commands.h"
#include "client/cli/input.h"
#include "client/cli/output.h"
#include "client/cli/shared_options.h"
#include "client/cli/suspects_sheet.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"
#include "proto/settings.h"

namespace forewarn::cli {
namespace {

struct RelabelOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    list.AddTexts("ID_LABEL", ids_and_labels, "Pairs of a sample's ID and its new label");
    list.AddPath("--file", file, "A reviewed sheet of suspects, in place of the pairs")
        .Excludes({"ID_LABEL"});
    list.AddText("--encoding", Into(encoding), "That file's encoding (default: UTF-8)")
        .ValueName("NAME");
    list.AddFlag("--new-label", allow_new_label, "Allow a label that no sample has yet");
    correction.Declare(list);
  }

  std::string station;
  std::vector<std::string> ids_and_labels;
  std::string file;
  std::string encoding;
  bool allow_new_label = false;
  CorrectionOptions correction;
};

absl::StatusOr<std::vector<ReviewedLabel>> WantedLabels(const RelabelOptions& options) {
  if (!options.file.empty()) return ReadReviewedSheet(options.file, options.encoding);
  const std::vector<std::string>& pairs = options.ids_and_labels;
  if (pairs.empty() || pairs.size() % 2 != 0) {
    return Invalid("give each sample's ID and then its new label, or --file");
  }
  std::vector<ReviewedLabel> wanted;
  for (size_t i = 0; i < pairs.size(); i += 2) {
    wanted.push_back({pairs[i], std::string(Trim(pairs[i + 1]))});
  }
  return wanted;
}

// Sending a row that the reviewer left alone would restore a retracted sample, or store a merged
// label in place of the sample's own.
absl::Status DropUnchanged(const Client& client, const v1::Station& station,
                           std::vector<ReviewedLabel>& wanted) {
  std::map<std::string, std::string> shown;
  for (const ReviewedLabel& row : wanted) shown[row.sample_id];
  auto request = About<v1::ListSamplesRequest>(station.name());
  request.set_include_unused(true);
  FOREWARN_RETURN_IF_ERROR(client.ForEachPage(request, [&](const v1::ListSamplesResponse& page) {
    for (const v1::StoredSample& stored : page.samples()) {
      const auto entry = shown.find(stored.sample().id());
      if (entry != shown.end())
        entry->second = MergedLabel(station.settings(), stored.sample().label());
    }
    return absl::OkStatus();
  }));
  std::erase_if(wanted,
                [&](const ReviewedLabel& row) { return shown[row.sample_id] == row.label; });
  return absl::OkStatus();
}

absl::Status Relabel(const Context& context, const RelabelOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(std::vector<ReviewedLabel> wanted, WantedLabels(options));
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(options.station));
  if (!options.file.empty()) {
    FOREWARN_RETURN_IF_ERROR(DropUnchanged(client, station, wanted));
    if (wanted.empty()) {
      Tell(
          "No label in the file differs. Change those in the column label, or add a column "
          "new_label.");
    }
  }
  auto request = About<v1::CorrectSamplesRequest>(options.station);
  for (const auto& [id, typed] : wanted) {
    const std::string* label = FindLabel(station.labels(), typed);
    if (label == nullptr && !options.allow_new_label) {
      return Invalid("the station's labels are {}; pass --new-label to add {}",
                     fmt::join(station.labels(), ", "), Quoted(typed));
    }
    v1::Correction& correction = *request.add_corrections();
    correction.set_sample_id(id);
    correction.set_label(label != nullptr ? *label : typed);
  }
  return CorrectAndPrint(context, client, options.correction, std::move(request), "Relabelled");
}

}  // namespace

Command RelabelCommand() {
  return {.name = "relabel",
          .summary = "Give samples other labels",
          .details =
              "Either all are changed or none. The history keeps the old labels, and the "
              "checkpoints affected are made again. --file takes what `suspects --csv` wrote, with "
              "labels changed or with a column new_label added.",
          .example = "relabel line1 A-1041 scratch --reason 'second look'",
          .define = Runs(Relabel)};
}

}  // namespace forewarn::cli
