#include <string>

#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/cli/shared_options.h"
#include "client/views/sections.h"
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
  FOREWARN_ASSIGN_OR_RETURN(const auto list, client.List(request));
  views::Listing listing = {{"When", "Sample", "Before", "After", "By", "Reason"}, "llllll", {}};
  for (const v1::SampleChange& change : list.changes()) {
    const v1::StoredSample& before = change.before();
    listing.rows.push_back({views::Moment(change.time().seconds()), before.sample().id(),
                            before.retracted() ? "(retracted)" : before.sample().label(),
                            change.retracted() ? "(retracted)" : change.label(), change.author(),
                            change.reason()});
  }
  PrintListing(context, list, listing, "No sample has been corrected.");
  return absl::OkStatus();
}

}  // namespace

Command HistoryCommand() {
  return {.name = "history",
          .summary = "List a station's corrections",
          .details = "The oldest come first.",
          .example = "history line1 A-1041",
          .define = Runs(ShowHistory)};
}

}  // namespace forewarn::cli
