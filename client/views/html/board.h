#pragma once

#include <string>
#include <string_view>

#include "forewarn/v1/station.pb.h"

// The pages of the live board. Each fetches itself again and again through /board.js.
namespace forewarn::views {

// Which stations the board shows. The fields are the parameters of its address.
struct BoardFilter {
  // A part of the name. Case and accents do not matter.
  std::string name;
  // The word of one of the totals, such as "STOP".
  std::string show;
  // From 1. A page past the end gives the last.
  int page = 1;
};

struct BoardView {
  std::string title;
  // HTML.
  std::string content;
};

// The totals of the stations whose names match, and a page of tiles, the most urgent first.
BoardView TilesView(const v1::ListStationsResponse& list, const BoardFilter& filter);

// In place of a station that was deleted, or never existed.
BoardView NoStationView();

struct BoardPage {
  std::string Html() const;

  BoardView view;
  // Null on a station's page, which has a way back in place of the search box.
  const BoardFilter* filter = nullptr;
  // A sentence on why there is no view.
  std::string failure;
  // How long the board waits for the server.
  double timeout_seconds = 0;
};

std::string_view BoardScript();

}  // namespace forewarn::views
