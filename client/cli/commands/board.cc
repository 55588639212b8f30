#include <fmt/format.h>
#include <httplib.h>

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/views/html.h"
#include "client/views/sections.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

constexpr char kHost[] = "127.0.0.1";
constexpr char kHtml[] = "text/html; charset=utf-8";
constexpr char kText[] = "text/plain; charset=utf-8";

struct BoardOptions {
  void Declare(OptionList& list) {
    list.AddCount("--port", Into(port), "0 picks a free one (default: 50080)", 0, UINT16_MAX);
  }

  int port = 50080;
};

absl::StatusOr<std::string> Tiles(const Client& client) {
  FOREWARN_ASSIGN_OR_RETURN(const auto list, client.List(v1::ListStationsRequest()));
  return views::TilesHtml(views::InNameOrder(list));
}

// Names travel in base64, since a browser would rewrite one such as "..".
absl::StatusOr<std::string> StationView(const Client& client, const std::string& encoded_name) {
  std::string name;
  if (!absl::WebSafeBase64Unescape(encoded_name, &name) || !CheckName("name", name).ok()) {
    return absl::NotFoundError("there is no such station");
  }
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetFullStation(name));
  return views::StationHtml(station);
}

// A browser gets the whole page. The page's script then asks for just the body, to refresh it.
void Answer(const absl::StatusOr<std::string>& body, const httplib::Request& request,
            httplib::Response& response) {
  const std::string failure(body.status().message());
  response.status = body.ok() ? 200 : absl::IsNotFound(body.status()) ? 404 : 503;
  if (request.has_param("body")) {
    response.set_content(body.value_or(failure), body.ok() ? kHtml : kText);
  } else {
    response.set_content(views::BoardPage(body.value_or(""), failure), kHtml);
  }
}

// A web page from elsewhere could otherwise read the board by pointing its own name at loopback.
httplib::Server::HandlerResponse RefuseOtherHosts(const httplib::Request& request,
                                                  httplib::Response& response) {
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.rfind(':'));
  if (name == kHost || name == "localhost") return httplib::Server::HandlerResponse::Unhandled;
  response.status = 403;
  response.set_content("Open the board as localhost or 127.0.0.1.\n", kText);
  return httplib::Server::HandlerResponse::Handled;
}

absl::Status ServeBoard(const Context& context, const BoardOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  httplib::Server server;
  // The library's default, SO_REUSEPORT, would let two boards share a port unnoticed.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
  // A connection that is kept alive would occupy one of the few threads.
  server.set_keep_alive_max_count(1);
  server.set_payload_max_length(0);
  server.set_default_headers(
      {{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}});
  server.set_pre_routing_handler(RefuseOtherHosts);
  server.Get("/", [&client](const httplib::Request& request, httplib::Response& response) {
    Answer(Tiles(client), request, response);
  });
  server.Get(R"(/station/([-\w]{1,200}))",
             [&client](const httplib::Request& request, httplib::Response& response) {
               Answer(StationView(client, request.matches[1]), request, response);
             });
  server.Get("/board.js", [](const httplib::Request&, httplib::Response& response) {
    response.set_content(std::string(views::BoardScript()), "text/javascript");
  });

  const int port = options.port == 0 ? server.bind_to_any_port(kHost) : options.port;
  if (port < 0 || (options.port != 0 && !server.bind_to_port(kHost, port))) {
    return Invalid("cannot listen on {}:{}; choose another port with --port", kHost, port);
  }
  // A wall display must come up even if it starts before the server.
  WarnIf(Tiles(client).status());
  Tell("Open the board in a browser; Ctrl-C ends it.");
  Print(fmt::format("http://{}:{}/\n", kHost, port));
  return server.listen_after_bind() ? absl::OkStatus() : absl::InternalError("the board stopped");
}

}  // namespace

Command BoardCommand() {
  return {.name = "board",
          .summary = "Serve a live wall display of all stations",
          .details = "It listens on this machine only and prints its address.",
          .example = "--server plant:50051 board --port 8080",
          .define = Runs(ServeBoard),
          .has_json = false};
}

}  // namespace forewarn::cli
