#include <algorithm>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/cli/results.pb.h"
#include "client/cli/shared_options.h"
#include "client/views/station_text.h"
#include "client/views/wording.h"
#include "common/status_macros.h"
#include "proto/enums.h"

namespace forewarn::cli {
namespace {

// The exit codes of monitoring plugins.
constexpr int kExitFine = 0;
constexpr int kExitWarning = 1;
constexpr int kExitCritical = 2;
constexpr int kExitUnknown = 3;

int ExitCode(const v1::Station& station) {
  if (views::IsStalled(station)) return kExitUnknown;
  switch (station.verdict()) {
    case v1::VERDICT_STOP:
      return kExitCritical;
    case v1::VERDICT_NEEDS_REVIEW:
      return kExitWarning;
    case v1::VERDICT_TOO_EARLY:
    case v1::VERDICT_TARGET_MET:
    case v1::VERDICT_ON_TRACK:
    case v1::VERDICT_KEEP_LABELLING:
      return kExitFine;
    case v1::VERDICT_UNSPECIFIED:
    case FOREWARN_PLACEHOLDERS(v1::Verdict):
      break;
  }
  return kExitUnknown;
}

// Monitoring systems take what follows a bar for performance data.
std::string WithoutBars(std::string line) {
  std::ranges::replace(line, '|', '/');
  return line;
}

absl::StatusOr<int> Check(const Context& context, const StationOperand& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(v1::Station station, client.GetStation(options.station));
  station.clear_checkpoints();
  station.clear_features();
  PrintResult(context, station, WithoutBars(views::VerdictLine(station, StandardOutput())));
  return ExitCode(station);
}

int ReportUnknown(const std::string& message, bool json) {
  // Monitoring systems read only standard output.
  CheckFailure failure;
  failure.set_message(views::Printable(message));
  json ? PrintJson(failure) : Print("UNKNOWN: " + WithoutBars(failure.message()) + '\n');
  if (!StandardOutput().interactive) TellFailure(message);
  return kExitUnknown;
}

}  // namespace

Command CheckCommand() {
  return {.name = "check",
          .summary = "Give one line and an exit code, as monitoring plugins do",
          .details =
              "The exit code is 2 for STOP, 1 for NEEDS_REVIEW and 0 for any other verdict. It is "
              "3 if there is no verdict to rely on: a failed or overdue checkpoint, or any error.",
          .example = "check line1 || echo 'look at line1'",
          .define = Runs(Check),
          .report_failure = ReportUnknown};
}

}  // namespace forewarn::cli
