#include "client/cli/commands/changes.h"

#include <fmt/format.h>

#include <string>

#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/output.h"
#include "client/cli/shared_options.h"
#include "client/views/station_text.h"
#include "common/number_format.h"
#include "common/status_macros.h"
#include "proto/settings.h"

namespace forewarn::cli {

void CorrectionOptions::Declare(OptionList& list) {
  list.AddText("--reason", Into(reason), "Why, for the history").ValueName("TEXT");
  AddWait(list, wait);
}

absl::Status CorrectAndPrint(const Context& context, const Client& client,
                             const CorrectionOptions& options, v1::CorrectSamplesRequest request,
                             std::string_view done) {
  request.set_reason(options.reason);
  FOREWARN_ASSIGN_OR_RETURN(const auto response, client.Call(request));
  const int unchanged = request.corrections_size() - response.changed_count();
  PrintResult(context, response,
              fmt::format("{} {}{}.\n", done, Counted(response.changed_count(), "sample"),
                          unchanged > 0 ? fmt::format("; {} needed no change", unchanged) : ""));
  return options.wait ? client.WaitForVerdict(request.station()).status() : absl::OkStatus();
}

absl::Status UpdateAndPrint(const Context& context, const Client& client,
                            const v1::UpdateStationRequest& request, bool wait) {
  FOREWARN_ASSIGN_OR_RETURN(const auto response, client.Call(request));
  v1::Station station = response.station();
  if (wait) {
    FOREWARN_ASSIGN_OR_RETURN(station, client.WaitForVerdict(request.station()));
  }
  const std::string summary =
      fmt::format("{} uses {} of {} stored samples, with {} planned. Target: {}.", station.name(),
                  Count(station.sample_count()), Count(station.stored_sample_count()),
                  Count(PlannedSamples(station.settings())), views::Targets(station.settings()));
  PrintResult(context, station,
              StandardOutput().Paragraph(summary) +
                  (wait ? views::VerdictLine(station, StandardOutput()) : ""));
  return absl::OkStatus();
}

}  // namespace forewarn::cli
