#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "absl/strings/ascii.h"
#include "client/cli/client.h"
#include "client/cli/commands.h"
#include "client/cli/input.h"
#include "client/cli/output.h"
#include "client/cli/output_file.h"
#include "client/cli/progress.h"
#include "client/views/station_text.h"
#include "common/invalid.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

absl::Status Update(const Client& client, const Arguments& arguments,
                    const v1::UpdateStationRequest& request) {
  FOREWARN_ASSIGN_OR_RETURN(const auto response, client.Call(request));
  v1::Station station = response.station();
  if (arguments.wait) {
    FOREWARN_ASSIGN_OR_RETURN(station, client.WaitForCheckpoints(arguments.station));
  }
  const std::string summary =
      fmt::format("{} uses {} of {} stored samples, with {} planned. Target: {}.", station.name(),
                  Count(station.sample_count()), Count(station.stored_sample_count()),
                  Count(PlannedSamples(station.settings())), views::Targets(station.settings()));
  PrintResult(arguments, station,
              StandardOutput().Paragraph(summary) +
                  (arguments.wait ? views::VerdictLine(station, StandardOutput()) : ""));
  return absl::OkStatus();
}

absl::Status ConfirmDeletion(const v1::Station& station) {
  const std::string loss =
      fmt::format("This deletes {} and its {} for good.", Quoted(station.name()),
                  Counted(station.stored_sample_count(), "sample"));
  if (isatty(STDIN_FILENO) == 0) {
    return Invalid("{} There is no terminal to ask at; confirm with --yes", loss);
  }
  Tell(loss + " Type the station's name to confirm:");
  std::string answer;
  std::getline(std::cin, answer);
  if (answer == station.name()) return absl::OkStatus();
  return Invalid("that is not the station's name; nothing was deleted");
}

std::string RoleName(v1::Role role) {
  return absl::AsciiStrToLower(v1::Role_Name(role).substr(std::string_view("ROLE_").size()));
}

}  // namespace

absl::Status ChangeSettings(const Arguments& arguments) {
  if (arguments.settings.ByteSizeLong() == 0 && arguments.cleared_settings.empty()) {
    return Invalid("name a setting to change, such as --target-error 5%");
  }
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(arguments.station));
  auto request = About<v1::UpdateStationRequest>(arguments.station);
  *request.mutable_settings() = arguments.settings;
  WarnIf(SpellGoodLabel(station, {}, *request.mutable_settings()));
  for (std::string name : arguments.cleared_settings) {
    std::ranges::replace(name, '-', '_');
    request.add_clear_settings(std::move(name));
  }
  return Update(client, arguments, request);
}

absl::Status RestartBaseline(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(arguments.station));
  auto request = About<v1::UpdateStationRequest>(arguments.station);
  if (arguments.all || arguments.next) {
    request.set_baseline_position(arguments.all ? 1 : station.stored_sample_count() + 1);
  } else if (!arguments.sample_id.empty()) {
    request.set_baseline_sample_id(arguments.sample_id);
  } else {
    return Invalid("give the ID of the first sample to use, or --next, or --all");
  }
  return Update(client, arguments, request);
}

absl::Status Delete(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetStation(arguments.station));
  if (!arguments.confirmed) FOREWARN_RETURN_IF_ERROR(ConfirmDeletion(station));
  FOREWARN_ASSIGN_OR_RETURN(const auto response,
                            client.Call(About<v1::DeleteStationRequest>(arguments.station)));
  PrintResult(arguments, response, fmt::format("Deleted {}.\n", views::Printable(station.name())));
  return absl::OkStatus();
}

absl::Status Backup(const Arguments& arguments) {
  // It might be an earlier backup, or the live database.
  if (std::error_code ignored;
      !arguments.confirmed && std::filesystem::is_regular_file(arguments.output, ignored)) {
    return Invalid("{} exists; choose another name, or replace it with --force", arguments.output);
  }
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  FOREWARN_ASSIGN_OR_RETURN(const auto file,
                            OutputFile::Open(arguments.output, OutputFile::Readers::kOwner));
  {
    const Progress progress("Copying the database");
    FOREWARN_RETURN_IF_ERROR(
        client.Backup([&file](const std::string& chunk) { return file->Write(chunk); }));
    FOREWARN_RETURN_IF_ERROR(file->Finish());
  }
  file->Announce(arguments, "the backup");
  return absl::OkStatus();
}

absl::Status CreateToken(const Arguments& arguments) {
  if (arguments.role.empty() && arguments.station.empty()) {
    return Invalid("say what the token is for: --station NAME, --role operator or --role admin");
  }
  v1::Role role = v1::ROLE_STATION;
  v1::Role_Parse("ROLE_" + absl::AsciiStrToUpper(arguments.role), &role);
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  v1::CreateTokenRequest request;
  request.mutable_token()->set_name(arguments.token_name);
  request.mutable_token()->set_role(role);
  request.mutable_token()->set_station(arguments.station);
  FOREWARN_ASSIGN_OR_RETURN(const auto response, client.Call(request));
  Tell("Keep this secret now; it cannot be shown again.");
  PrintResult(arguments, response, response.secret() + '\n');
  return absl::OkStatus();
}

absl::Status ListTokens(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  FOREWARN_ASSIGN_OR_RETURN(const auto list, client.List(v1::ListTokensRequest()));
  views::Listing listing = {{"Token", "Role", "Created", "Station"}, "llll", {}};
  for (const v1::Token& token : list.tokens()) {
    listing.rows.push_back({token.name(), RoleName(token.role()),
                            views::Moment(token.create_time().seconds()), token.station()});
  }
  PrintListing(arguments, list, listing, "There are no tokens.");
  return absl::OkStatus();
}

absl::Status RevokeToken(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  v1::RevokeTokenRequest request;
  request.set_name(arguments.token_name);
  FOREWARN_ASSIGN_OR_RETURN(const auto response, client.Call(request));
  PrintResult(arguments, response, fmt::format("Revoked {}.\n", views::Printable(request.name())));
  return absl::OkStatus();
}

}  // namespace forewarn::cli
