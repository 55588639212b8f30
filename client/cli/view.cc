#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "absl/strings/ascii.h"
#include "client/cli/client.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/output_file.h"
#include "client/views/html.h"
#include "client/views/station_text.h"

namespace forewarn::cli {
namespace {

// Fits the table to the screen; what is left out is what needs no attention.
std::string Screen(const v1::ListStationsResponse& list, const std::string& heading) {
  const views::Terminal terminal = views::Terminal::Of(STDOUT_FILENO);
  std::vector<const v1::Station*> stations = views::InNameOrder(list);
  // The count of what is hidden, and the cursor.
  const auto room = terminal.rows - std::ranges::count(heading, '\n') - 2;
  const auto fits = [&](const std::string& table) {
    return terminal.rows == 0 || std::ranges::count(table, '\n') <= room;
  };
  std::string table = terminal.Table(views::ListStations(stations));
  if (fits(table) || stations.size() < 2) return heading + table;
  std::ranges::stable_sort(
      stations, {}, [](const v1::Station* station) { return views::BadgeOf(*station).tone; });
  stations.resize(std::min<size_t>(stations.size(), terminal.rows));
  while (!fits(table) && stations.size() > 1) {
    stations.pop_back();
    table = terminal.Table(views::ListStations(stations));
  }
  return fmt::format("{}{}and {} less urgent\n", heading, table,
                     list.stations_size() - stations.size());
}

[[noreturn]] void Watch(const Client& client, const Arguments& arguments,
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
    if (!arguments.json) {
      Print((terminal.interactive ? "\x1b[H\x1b[J" : "\n") + Screen(list, heading));
    } else if (failure.ok()) {
      PrintJson(list);
    } else {
      Tell(std::string{failure.message()});
    }
    std::this_thread::sleep_for(std::chrono::duration<double>(arguments.interval_seconds));
    absl::StatusOr<v1::ListStationsResponse> fresh = client.List(v1::ListStationsRequest());
    failure = fresh.status();
    if (!fresh.ok()) continue;
    list = *std::move(fresh);
    updated = std::time(nullptr);
  }
}

int ExitCode(const v1::Station& station) {
  if (station.checkpoint_state() == v1::CHECKPOINT_STATE_FAILED ||
      station.checkpoint_state() == v1::CHECKPOINT_STATE_OVERDUE) {
    return kExitUnknown;
  }
  switch (station.verdict()) {
    case v1::VERDICT_STOP:
      return 2;
    case v1::VERDICT_NEEDS_REVIEW:
      return 1;
    case v1::VERDICT_TOO_EARLY:
    case v1::VERDICT_TARGET_MET:
    case v1::VERDICT_ON_TRACK:
    case v1::VERDICT_KEEP_LABELLING:
      return 0;
    default:
      return kExitUnknown;
  }
}

// A station's name may hold slashes and dots.
std::string PageName(std::string station) {
  std::ranges::replace_if(
      station, [](char c) { return absl::ascii_isascii(c) && !absl::ascii_isalnum(c) && c != '-'; },
      '_');
  return station + ".html";
}

}  // namespace

absl::Status ShowStatus(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  FOREWARN_ASSIGN_OR_RETURN(const auto list, client.List(v1::ListStationsRequest()));
  if (arguments.watch) Watch(client, arguments, list);
  if (arguments.names_only) {
    for (const v1::Station& station : list.stations()) {
      Print(views::Printable(station.name()) + '\n');
    }
    return absl::OkStatus();
  }
  PrintListing(arguments, list, views::ListStations(views::InNameOrder(list)),
               "There are no stations yet; `forewarn send` starts one.");
  return absl::OkStatus();
}

absl::Status Show(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetFullStation(arguments.station));
  PrintResult(arguments, station, views::StationText(station, StandardOutput()));
  return absl::OkStatus();
}

absl::StatusOr<int> Check(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  FOREWARN_ASSIGN_OR_RETURN(v1::Station station, client.GetStation(arguments.station));
  station.clear_checkpoints();
  station.clear_features();
  std::string line = views::VerdictLine(station, StandardOutput());
  // Monitoring systems take what follows a bar for performance data.
  std::ranges::replace(line, '|', '/');
  PrintResult(arguments, station, line);
  return ExitCode(station);
}

absl::Status Report(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  FOREWARN_ASSIGN_OR_RETURN(const v1::Station station, client.GetFullStation(arguments.station));
  const bool needs_file =
      arguments.output.empty() && (arguments.json || isatty(STDOUT_FILENO) == 1);
  FOREWARN_ASSIGN_OR_RETURN(
      const auto page, OutputFile::Open(needs_file ? PageName(station.name()) : arguments.output));
  FOREWARN_RETURN_IF_ERROR(page->Finish(views::ReportPage(station)));
  page->Announce(arguments, "the report");
  return absl::OkStatus();
}

absl::Status Compare(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  auto request = About<v1::CompareLearnersRequest>(arguments.station);
  request.set_first_learner(arguments.operands[0]);
  request.set_second_learner(arguments.operands[1]);
  FOREWARN_ASSIGN_OR_RETURN(const auto response, client.Call(request));
  const v1::Comparison& comparison = response.comparison();
  const views::Terminal& terminal = StandardOutput();
  const std::vector<const v1::LearnerForecast*> learners(comparison.learners().pointer_begin(),
                                                         comparison.learners().pointer_end());
  PrintResult(arguments, comparison,
              terminal.Paragraph(comparison.message()) + '\n' +
                  terminal.Table(views::ListLearners(learners)));
  return absl::OkStatus();
}

absl::Status ListVerdicts(const Arguments& arguments) {
  FOREWARN_ASSIGN_OR_RETURN(const Client client, Client::Connect(arguments));
  FOREWARN_ASSIGN_OR_RETURN(const auto list,
                            client.List(About<v1::ListVerdictsRequest>(arguments.station)));
  views::Listing listing = {{"Issued", "Samples", "Revision", "Verdict", "Reason"}, "lrrll", {}};
  for (const v1::IssuedVerdict& verdict : list.verdicts()) {
    const views::Badge badge = views::BadgeOf(verdict.verdict());
    listing.rows.push_back({views::Moment(verdict.time().seconds()),
                            Count(verdict.sample_count()),
                            Count(verdict.revision()),
                            {badge.word, badge.tone},
                            views::Reason(verdict.message())});
  }
  PrintListing(arguments, list, listing,
               "There is no verdict yet; the first comes at 100 samples.");
  return absl::OkStatus();
}

}  // namespace forewarn::cli
