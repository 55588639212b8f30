#include <fmt/core.h>

#include <cstdio>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/cli/shared_options.h"
#include "client/views/explanation.h"
#include "client/views/sections.h"
#include "client/views/wording.h"
#include "common/invalid.h"
#include "common/number_format.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

struct VerdictsOptions {
  void Declare(OptionList& list) {
    list.AddText("STATION", Into(station), "The station's name. With --follow the default is all")
        .ValueName("STATION");
    list.AddFlag("--follow", follow, "Print the present verdicts, and then a line for each change");
  }

  std::string station;
  bool follow = false;
};

// Tabs part the fields, since no name can hold one.
std::string ChangeLine(const v1::VerdictChange& change) {
  const auto code = [](v1::Verdict verdict) {
    if (verdict == v1::VERDICT_UNSPECIFIED) return std::string("-");
    return std::string{absl::StripPrefix(v1::Verdict_Name(verdict), "VERDICT_")};
  };
  const v1::IssuedVerdict& issued = change.issued();
  return fmt::format(
      "{}\t{}\t{}\t{}\t{}\t{}\n",
      absl::FormatTime("%FT%TZ", absl::FromUnixSeconds(issued.time().seconds()),
                       absl::UTCTimeZone()),
      views::Printable(change.station()),
      StandardOutput().Paint(code(issued.verdict()), views::BadgeOf(issued.verdict()).tone),
      code(change.previous_verdict()), issued.sample_count(), views::Printable(issued.message()));
}

absl::Status FollowVerdicts(const Context& context, const Client& client,
                            const std::string& station) {
  const auto print = [&context](const v1::VerdictChange& change) {
    PrintResult(context, change, ChangeLine(change));
    return std::ferror(stdout) == 0 ? absl::OkStatus()
                                    : absl::DataLossError("cannot write to standard output");
  };
  return client.FollowVerdicts(station, print, [](const absl::Status& cause) {
    Tell("Waiting for the server; no change will be missed. Cause: " +
         std::string{cause.message()});
  });
}

absl::Status ListVerdicts(const Context& context, const VerdictsOptions& options) {
  if (options.station.empty() && !options.follow) {
    return Invalid("name a station, or add --follow to watch them all");
  }
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  if (options.follow) return FollowVerdicts(context, client, options.station);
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
          .summary = "List every verdict that a station has had, or follow the changes",
          .details =
              "The log keeps verdicts that later samples or corrections withdrew. A line of "
              "--follow has the time, "
              "the station, the verdict, the one before, the samples and the message, with tabs "
              "between them.",
          .example = "verdicts line1",
          .define = Runs(ListVerdicts)};
}

}  // namespace forewarn::cli
