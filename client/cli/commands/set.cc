#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/client.h"
#include "client/cli/commands/changes.h"
#include "client/cli/commands/commands.h"
#include "client/cli/input.h"
#include "client/cli/output.h"
#include "client/cli/setting_names.h"
#include "client/cli/setting_options.h"
#include "client/cli/shared_options.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/settings.h"

namespace forewarn::cli {
namespace {

struct SetOptions {
  void Declare(OptionList& list) {
    AddStation(list, station);
    list.AddList("--clear", cleared_settings, "Settings to return to their defaults");
    AddWait(list, wait);
    AddSettings(list, settings);
    AddIgnoreSetting(list, settings);
  }

  std::string station;
  std::vector<std::string> cleared_settings;
  bool wait = false;
  v1::Settings settings;
};

absl::Status ChangeSettings(const Context& context, const SetOptions& options) {
  if (options.settings.ByteSizeLong() == 0 && options.cleared_settings.empty()) {
    return Invalid("name a setting to change, such as --target-error 5%");
  }
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(options.station));
  auto request = About<v1::UpdateStationRequest>(options.station);
  *request.mutable_settings() = options.settings;
  FOREWARN_RETURN_IF_ERROR(SpellSettings(station, {}, {}, *request.mutable_settings()));
  WarnIf(SpellGoodLabel(station, {}, *request.mutable_settings()));
  for (const std::string& name : options.cleared_settings) {
    FOREWARN_ASSIGN_OR_RETURN(const SettingKind* setting, FindSetting(name));
    request.add_clear_settings(std::string(setting->name));
  }
  return UpdateAndPrint(context, client, request, options.wait);
}

}  // namespace

Command SetCommand() {
  return {.name = "set",
          .summary = "Change a station's settings",
          .details =
              "Only the settings that are given change. --ignore, --merge and --confirm add to "
              "earlier ones, and --clear undoes them.",
          .example = "set line1 --good-label ok --max-escape 1% --clear target-error",
          .define = Runs(ChangeSettings)};
}

}  // namespace forewarn::cli
