#include <string>

#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/cli/results.pb.h"
#include "client/cli/shared_options.h"
#include "client/views/audit_record.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

struct HistoryOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    list.AddText("ID", Into(sample_id), "Only this sample's");
  }

  std::string station;
  std::string sample_id;
};

absl::Status ShowHistory(const Context& context, const HistoryOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  auto request = About<v1::ListSampleChangesRequest>(options.station);
  request.set_sample_id(options.sample_id);
  History history;
  FOREWARN_ASSIGN_OR_RETURN(auto corrections, client.List(request));
  history.mutable_changes()->Swap(corrections.mutable_changes());
  if (options.sample_id.empty()) {
    FOREWARN_ASSIGN_OR_RETURN(auto others,
                              client.List(About<v1::ListStationChangesRequest>(options.station)));
    history.mutable_station_changes()->Swap(others.mutable_changes());
  }
  PrintListing(context, history, views::ListHistory(history.changes(), history.station_changes()),
               "Nothing has been changed.");
  return absl::OkStatus();
}

}  // namespace

Command HistoryCommand() {
  return {.name = "history",
          .summary = "List the changes to a station's samples and settings",
          .details = "The oldest come first. Baselines and added features are listed too.",
          .example = "history line1 A-1041",
          .define = Runs(ShowHistory)};
}

}  // namespace forewarn::cli
