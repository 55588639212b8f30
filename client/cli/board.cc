#include <fmt/core.h>
#include <httplib.h>

#include "absl/strings/escaping.h"
#include "client/cli/client.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/views/html.h"
#include "client/views/sections.h"
#include "common/invalid.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

constexpr char kHost[] = "127.0.0.1";
constexpr char kHtml[] = "text/html; charset=utf-8";
constexpr char kText[] = "text/plain; charset=utf-8";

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

// The whole page at first, and just its body when the script asks.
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

}  // namespace

absl::Status ServeBoard(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  httplib::Server server;
  // The library's default lets two boards share a port without a word.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
  // A kept connection holds one of the few threads.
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

  const int port = arguments.port == 0 ? server.bind_to_any_port(kHost) : arguments.port;
  if (port < 0 || (arguments.port != 0 && !server.bind_to_port(kHost, port))) {
    return Invalid("cannot listen on {}:{}; choose another port with --port", kHost, port);
  }
  // A wall display must come up even if it starts before the server.
  WarnIf(Tiles(client).status());
  Tell("Open the board in a browser; Ctrl-C ends it.");
  Print(fmt::format("http://{}:{}/\n", kHost, port));
  return server.listen_after_bind() ? absl::OkStatus() : absl::InternalError("the board stopped");
}

}  // namespace forewarn::cli
