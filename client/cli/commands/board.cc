#include "client/views/html/board.h"

#include <fmt/format.h>
#include <httplib.h>

#include <cstdint>
#include <functional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/views/html/page.h"
#include "client/views/html/report.h"
#include "common/http_server.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn::cli {
namespace {

constexpr char kHost[] = "127.0.0.1";
// Short, so that the page can name a silent server by the time that it turns stale.
constexpr double kBoardTimeoutSeconds = 5;

struct BoardOptions {
  void Declare(OptionList& list) {
    list.AddCount("--port", Into(port), "0 picks a free one (default: 50080)", 0, UINT16_MAX);
  }

  int port = 50080;
};

// For people who walk past the display, and can do no more than call someone.
std::string BannerText(const absl::Status& status, const std::string& address) {
  std::string fault = "reports a fault";
  if (absl::IsUnavailable(status)) fault = "cannot be reached";
  if (absl::IsDeadlineExceeded(status)) fault = "does not answer";
  if (absl::IsUnauthenticated(status) || absl::IsPermissionDenied(status)) {
    fault = "does not accept the board's token";
  }
  return fmt::format("The Forewarn server at {} {}.", address, fault);
}

// Answers requests for the board's pages, on any thread.
class BoardSite {
 public:
  BoardSite(Client client, ConnectionOptions connection)
      : client_(std::move(client)), connection_(std::move(connection)) {}

  void ServeTiles(const httplib::Request& request, httplib::Response& response) const {
    views::BoardFilter filter = {request.get_param_value("name"), request.get_param_value("show")};
    if (!absl::SimpleAtoi(request.get_param_value("page"), &filter.page)) filter.page = 1;
    Answer(Tiles(filter), &filter, response);
  }

  void ServeStation(const httplib::Request& request, httplib::Response& response) const {
    Answer(OneStation(request.matches[1]), nullptr, response);
  }

 private:
  absl::StatusOr<views::BoardView> Tiles(const views::BoardFilter& filter) const {
    FOREWARN_ASSIGN_OR_RETURN(const auto list, client_.List(v1::ListStationsRequest()));
    return views::TilesView(list, filter);
  }

  absl::StatusOr<views::BoardView> OneStation(const std::string& encoded_name) const {
    std::string name;
    if (!absl::WebSafeBase64Unescape(encoded_name, &name) || !CheckName("name", name).ok()) {
      return absl::NotFoundError("there is no such station");
    }
    FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client_.GetFullStation(name));
    return views::BoardView{views::StationTitle(station), views::StationHtml(station)};
  }

  void Answer(absl::StatusOr<views::BoardView> view, const views::BoardFilter* filter,
              httplib::Response& response) const {
    views::BoardPage page;
    page.filter = filter;
    page.timeout_seconds = *connection_.timeout_seconds;
    if (view.ok()) {
      page.view = *std::move(view);
    } else if (absl::IsNotFound(view.status())) {
      response.status = 404;
      page.view = views::NoStationView();
    } else {
      response.status = 503;
      page.failure = BannerText(view.status(), connection_.address);
    }
    SendUncompressed(page.Html(), "text/html; charset=utf-8", response);
  }

  Client client_;
  ConnectionOptions connection_;
};

// A web page from elsewhere could otherwise read the board by pointing its own name at loopback.
httplib::Server::HandlerResponse RefuseOtherHosts(const httplib::Request& request,
                                                  httplib::Response& response) {
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.rfind(':'));
  if (name == kHost || name == "localhost") return httplib::Server::HandlerResponse::Unhandled;
  response.status = 403;
  response.set_content("Open the board as localhost or 127.0.0.1.\n", "text/plain");
  return httplib::Server::HandlerResponse::Handled;
}

absl::Status ServeBoard(const Context& context, const BoardOptions& options) {
  ConnectionOptions connection = context.connection;
  connection.timeout_seconds = connection.timeout_seconds.value_or(kBoardTimeoutSeconds);
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(connection));
  const BoardSite site(client, connection);
  httplib::Server server;
  server.set_default_headers(
      {{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}});
  server.set_pre_routing_handler(RefuseOtherHosts);
  server.Get("/", std::bind_front(&BoardSite::ServeTiles, &site));
  server.Get(R"(/station/([-\w]{1,200}))", std::bind_front(&BoardSite::ServeStation, &site));
  server.Get("/board.js", [](const httplib::Request&, httplib::Response& response) {
    SendUncompressed(std::string(views::BoardScript()), "text/javascript", response);
  });

  const int port = BindHttpServer(server, {kHost, options.port});
  if (port < 0) {
    return Invalid("cannot listen on {}:{}; choose another port with --port", kHost, options.port);
  }
  // A wall display must come up even if it starts before the server.
  WarnIf(client.Call(v1::ListStationsRequest()).status());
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
