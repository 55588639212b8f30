#include <fmt/format.h>

#include <string>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/views/sections.h"
#include "common/invalid.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

struct CreateTokenOptions {
  void Declare(OptionList& list) {
    list.AddText("NAME", Into(name), "Who or what will hold it").Required();
    list.AddChoice("--role", {"station", "operator", "admin"}, Into(role), "What it may do");
    list.AddText("--station", Into(station), "The one station that it reaches")
        .ValueName("STATION");
  }

  std::string name;
  std::string role;
  std::string station;
};

absl::Status CreateToken(const Context& context, const CreateTokenOptions& options) {
  if (options.role.empty() && options.station.empty()) {
    return Invalid("say what the token is for: --station NAME, --role operator or --role admin");
  }
  v1::Role role = v1::ROLE_STATION;
  v1::Role_Parse("ROLE_" + absl::AsciiStrToUpper(options.role), &role);
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  v1::CreateTokenRequest request;
  request.mutable_token()->set_name(options.name);
  request.mutable_token()->set_role(role);
  request.mutable_token()->set_station(options.station);
  FOREWARN_ASSIGN_OR_RETURN(const auto response, client.Call(request));
  Tell("Keep this secret now; it cannot be shown again.");
  PrintResult(context, response, response.secret() + '\n');
  return absl::OkStatus();
}

Command CreateTokenCommand() {
  return {.name = "create",
          .summary = "Create a token and print its secret",
          .details =
              "A station's token reaches only that station, an operator's only reads, and an "
              "admin's manages.",
          .example = "token create camera1 --station line1 > camera1.token",
          .define = Runs(CreateToken)};
}

std::string RoleName(v1::Role role) {
  return absl::AsciiStrToLower(v1::Role_Name(role).substr(std::string_view("ROLE_").size()));
}

absl::Status ListTokens(const Context& context, const NoOptions& /*options*/) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(const auto list, client.List(v1::ListTokensRequest()));
  views::Listing listing = {{"Token", "Role", "Created", "Station"}, "llll", {}};
  for (const v1::Token& token : list.tokens()) {
    listing.rows.push_back({token.name(), RoleName(token.role()),
                            views::Moment(token.create_time().seconds()), token.station()});
  }
  PrintListing(context, list, listing, "There are no tokens.");
  return absl::OkStatus();
}

Command ListTokensCommand() {
  return {.name = "list",
          .summary = "List the tokens",
          .details = "Secrets are not stored.",
          .example = "token list",
          .define = Runs(ListTokens)};
}

struct RevokeTokenOptions {
  void Declare(OptionList& list) {
    list.AddText("NAME", Into(name), "The token's name").Required();
  }

  std::string name;
};

absl::Status RevokeToken(const Context& context, const RevokeTokenOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  v1::RevokeTokenRequest request;
  request.set_name(options.name);
  FOREWARN_ASSIGN_OR_RETURN(const auto response, client.Call(request));
  PrintResult(context, response, fmt::format("Revoked {}.\n", views::Printable(request.name())));
  return absl::OkStatus();
}

Command RevokeTokenCommand() {
  return {.name = "revoke",
          .summary = "End a token's access",
          .details = "It stops working at once.",
          .example = "token revoke camera1",
          .define = Runs(RevokeToken)};
}

}  // namespace

Command TokenCommand() {
  return {.name = "token",
          .summary = "Create, list or revoke access tokens",
          .example = "token list",
          .subcommands = {CreateTokenCommand(), ListTokensCommand(), RevokeTokenCommand()}};
}

}  // namespace forewarn::cli
