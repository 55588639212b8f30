#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/cli/shared_options.h"
#include "client/views/explanation.h"
#include "client/views/sections.h"
#include "common/number_format.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

absl::Status ListVerdicts(const Context& context, const StationOperand& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(const auto list,
                            client.List(About<v1::ListVerdictsRequest>(options.station)));
  views::Listing listing = {{"Issued", "Samples", "Revision", "Verdict", "Reason"}, "lrrll", {}};
  for (const v1::IssuedVerdict& verdict : list.verdicts()) {
    const views::Badge badge = views::BadgeOf(verdict.verdict());
    listing.rows.push_back({views::Moment(verdict.time().seconds()),
                            Count(verdict.sample_count()),
                            Count(verdict.revision()),
                            {badge.word, badge.tone},
                            views::Explanation(verdict)});
  }
  PrintListing(context, list, listing, "There is no verdict yet; the first comes at 100 samples.");
  return absl::OkStatus();
}

}  // namespace

Command VerdictsCommand() {
  return {.name = "verdicts",
          .summary = "List every verdict that a station has had",
          .details = "The log keeps verdicts that later samples or corrections withdrew.",
          .example = "verdicts line1",
          .define = Runs(ListVerdicts)};
}

}  // namespace forewarn::cli
