#include <fmt/format.h>

#include "absl/status/status.h"
#include "client/cli/accuracy_text.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/views/sections.h"
#include "common/number_format.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

views::Cell CalibrationState(const v1::StoredCalibration& stored) {
  if (stored.active()) return {"active", views::Tone::kGood};
  return {stored.needs_refit() ? "needs a refit" : "not in use"};
}

absl::Status ListCalibrations(const Context& context, const NoOptions& /*options*/) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(const auto list, client.List(v1::ListCalibrationsRequest()));
  views::Listing listing = {{"Version", "State", "Data sets", "Stored", "Protocol"}, "rlrll", {}};
  for (const v1::StoredCalibration& stored : list.calibrations()) {
    const v1::Calibration& calibration = stored.calibration();
    listing.rows.push_back({std::to_string(calibration.version()), CalibrationState(stored),
                            Count(calibration.data_sets_size()),
                            views::Moment(stored.create_time().seconds()), calibration.protocol()});
  }
  PrintResult(context, list, StandardOutput().Table(listing));
  return absl::OkStatus();
}

Command ListCalibrationsCommand() {
  return {.name = "list",
          .summary = "List the stored calibrations",
          .details =
              "Each release's shipped calibration is added at its first start. One that an "
              "earlier release fitted may need a refit: run `forewarn calibrate` again.",
          .example = "calibration list",
          .define = Runs(ListCalibrations)};
}

struct ShowCalibrationOptions {
  void Declare(OptionList& list) {
    list.AddCount("VERSION", Into(version), "Default: the active one");
  }

  int version = 0;
};

absl::Status ShowCalibration(const Context& context, const ShowCalibrationOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  v1::GetCalibrationRequest request;
  request.set_version(options.version);
  FOREWARN_ASSIGN_OR_RETURN(const auto response, client.Call(request));
  const v1::StoredCalibration& stored = response.calibration();
  PrintResult(context, stored,
              fmt::format("Calibration {}, {}. {}", stored.calibration().version(),
                          CalibrationState(stored).text, AccuracyText(stored.calibration())));
  return absl::OkStatus();
}

Command ShowCalibrationCommand() {
  return {.name = "show",
          .summary = "Show a calibration's left-out accuracy",
          .details = "--json adds its regressions and curves.",
          .example = "calibration show 2",
          .define = Runs(ShowCalibration)};
}

struct ActivateCalibrationOptions {
  void Declare(OptionList& list) {
    list.AddCount("VERSION", Into(version), "Its version").Required();
  }

  int version = 0;
};

absl::Status ActivateCalibration(const Context& context,
                                 const ActivateCalibrationOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  v1::ActivateCalibrationRequest request;
  request.set_version(options.version);
  FOREWARN_ASSIGN_OR_RETURN(const auto response, client.Call(request));
  PrintResult(context, response,
              fmt::format("Calibration {} is active; every forecast is being made again.\n",
                          options.version));
  return absl::OkStatus();
}

Command ActivateCalibrationCommand() {
  return {.name = "activate",
          .summary = "Forecast with a calibration",
          .details = "Every station's verdict is made again, with no new training.",
          .example = "calibration activate 2",
          .define = Runs(ActivateCalibration)};
}

}  // namespace

Command CalibrationCommand() {
  return {.name = "calibration",
          .summary = "List, show or activate calibrations",
          .example = "calibration activate 2",
          .subcommands = {ListCalibrationsCommand(), ShowCalibrationCommand(),
                          ActivateCalibrationCommand()}};
}

}  // namespace forewarn::cli
