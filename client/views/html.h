#pragma once

#include <span>
#include <string>
#include <string_view>

#include "client/views/next_steps.h"
#include "forewarn/v1/station.pb.h"

// HTML that needs no other file and no network. Every text from a user is escaped.
namespace forewarn::views {

std::string EscapeHtml(std::string_view text);

// The body of a page about one station, which has all its checkpoints.
std::string StationHtml(const v1::Station& station, const LineOfSample& line_of = {});

// The body of the board: a tile for each station, the most urgent first.
std::string TilesHtml(std::span<const v1::Station* const> stations);

// A page to keep or pass on. It has no script.
std::string ReportPage(const v1::Station& station, const LineOfSample& line_of = {});

// A page that keeps its body fresh through /board.js. `failure` says why there is no body.
std::string BoardPage(std::string_view body, std::string_view failure);
std::string_view BoardScript();

}  // namespace forewarn::views
