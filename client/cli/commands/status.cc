#include "absl/status/status.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/client.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output.h"
#include "client/views/names.h"
#include "client/views/sections.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

struct StatusOptions {
  void Declare(OptionList& list) {
    list.AddFlag("--watch", watch, "Keep the table live until Ctrl-C");
    list.AddFlag("--names", names_only, "Print only the names").Excludes({"--watch", "--json"});
    list.AddCount("--interval", Into(interval_seconds), "For --watch (default: 2)")
        .ValueName("SECONDS");
  }

  bool watch = false;
  bool names_only = false;
  double interval_seconds = 2;
};

// Fits the table to the screen by leaving out the stations that need attention least.
std::string Screen(const v1::ListStationsResponse& list, const std::string& heading) {
  const views::Terminal terminal = views::Terminal::Of(STDOUT_FILENO);
  std::vector<const v1::Station*> stations = views::InNameOrder(list);
  // One line says how many stations are left out, and one holds the cursor.
  const auto room = terminal.rows - std::ranges::count(heading, '\n') - 2;
  const auto fits = [&](const std::string& table) {
    return terminal.rows == 0 || std::ranges::count(table, '\n') <= room;
  };
  std::string table = terminal.Table(views::ListStations(stations));
  if (fits(table) || stations.size() < 2) return heading + table;
  std::ranges::stable_sort(stations, {}, [](const v1::Station* station) {
    return std::min(views::BadgeOf(*station).tone, views::BadgeOf(station->verdict()).tone);
  });
  stations.resize(std::min<size_t>(stations.size(), terminal.rows));
  while (!fits(table) && stations.size() > 1) {
    stations.pop_back();
    table = terminal.Table(views::ListStations(stations));
  }
  return fmt::format("{}{}and {} less urgent\n", heading, table,
                     list.stations_size() - stations.size());
}

[[noreturn]] void Watch(const Context& context, const Client& client, const StatusOptions& options,
                        v1::ListStationsResponse list) {
  const views::Terminal& terminal = StandardOutput();
  absl::Status failure;
  for (std::time_t updated = std::time(nullptr);;) {
    std::string heading = terminal.Dim("Updated " + views::Moment(updated)) + '\n';
    if (!failure.ok()) {
      heading = fmt::format(
          "{}\n{}",
          terminal.Paint("STALE: not updated for " + views::Age(std::time(nullptr) - updated),
                         views::Tone::kBad),
          terminal.Paragraph(std::string{failure.message()}));
    }
    if (!context.json) {
      Print((terminal.interactive ? "\x1b[H\x1b[J" : "\n") + Screen(list, heading));
    } else if (failure.ok()) {
      PrintJson(list);
    } else {
      Tell(std::string{failure.message()});
    }
    std::this_thread::sleep_for(std::chrono::duration<double>(options.interval_seconds));
    absl::StatusOr<v1::ListStationsResponse> fresh = client.List(v1::ListStationsRequest());
    failure = fresh.status();
    if (!fresh.ok()) continue;
    list = *std::move(fresh);
    updated = std::time(nullptr);
  }
}

absl::Status ShowStatus(const Context& context, const StatusOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(context.connection));
  FOREWARN_ASSIGN_OR_RETURN(const auto list, client.List(v1::ListStationsRequest()));
  if (options.watch) Watch(context, client, options, list);
  if (options.names_only) {
    for (const v1::Station& station : list.stations()) {
      Print(views::Printable(station.name()) + '\n');
    }
    return absl::OkStatus();
  }
  PrintListing(context, list, views::ListStations(views::InNameOrder(list)),
               "There are no stations yet; `forewarn send` starts one.");
  return absl::OkStatus();
}

}  // namespace

Command StatusCommand() {
  return {.name = "status",
          .summary = "List every station with its verdict",
          .details =
              "Final error is the forecast for the planned samples, with its bounds. Age is the "
              "time since the verdict was issued.",
          .example = "status --watch",
          .define = Runs(ShowStatus)};
}

}  // namespace forewarn::cli
