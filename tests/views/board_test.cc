#include "client/views/html/board.h"

#include <gmock/gmock.h>

#include <regex>

#include "client/views/html/tile.h"
#include "proto/wording.h"

namespace forewarn::views {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

v1::Station& AddStation(v1::ListStationsResponse& list, const std::string& name,
                        v1::Verdict verdict = v1::VERDICT_TOO_EARLY) {
  v1::Station& station = *list.add_stations();
  station.set_name(name);
  station.set_verdict(verdict);
  return station;
}

// The first group of each match.
std::vector<std::string> Found(const BoardView& view, const char* pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(view.content.begin(), view.content.end(), expression, 1), {}};
}

std::vector<std::string> TileNames(const BoardView& view) { return Found(view, ">([^<]*)</h2>"); }

TEST(BoardTest, NamesAreInTheOrderThatPeopleExpect) {
  const std::vector<std::string> names = {"1",      "apple",   "Äpple 2", "Bay 9",  "bay 010",
                                          "bay 11", "bay 11a", "line2",   "LINE10", "Zinc"};
  v1::ListStationsResponse list;
  for (auto name = names.rbegin(); name != names.rend(); ++name) AddStation(list, *name);
  EXPECT_EQ(TileNames(TilesView(list, {})), names);
  EXPECT_THAT(TileNames(TilesView(list, {"APPLE", ""})), ElementsAre("apple", "Äpple 2"));
}

TEST(BoardTest, EveryStationIsOnOnePageAndTheMostUrgentComeFirst) {
  v1::ListStationsResponse list;
  std::vector<std::string> names = {"welds"};
  for (int i = 0; i < 99; ++i) names.push_back(AddStation(list, std::to_string(i)).name());
  AddStation(list, "welds", v1::VERDICT_STOP);
  std::vector<std::string> shown;
  for (const int page : {-5, 2, 99}) {
    for (const std::string& name : TileNames(TilesView(list, {"", "", page})))
      shown.push_back(name);
  }
  EXPECT_EQ(shown, names);
}

TEST(BoardTest, AStopCountsUntilItIsWithdrawnAndGoodNewsOnlyWhileItIsFresh) {
  v1::ListStationsResponse list;
  AddStation(list, "stop", v1::VERDICT_STOP).set_checkpoint_state(v1::CHECKPOINT_STATE_OVERDUE);
  AddStation(list, "late", v1::VERDICT_ON_TRACK).set_checkpoint_state(v1::CHECKPOINT_STATE_OVERDUE);
  AddReason(*AddStation(list, "changed", v1::VERDICT_TARGET_MET).mutable_reasons(),
            v1::REASON_BEING_UPDATED);
  const BoardView view = TilesView(list, {});
  EXPECT_THAT(Found(view, "<b>([^<]*</b> [^<]*)</a>"),
              ElementsAre("1</b> STOP", "2</b> OVERDUE", "1</b> UPDATING", "3</b> in all"));
  EXPECT_THAT(Found(view, R"(class="tile (\w*))"), ElementsAre("bad", "doubtful", "neutral"));
  EXPECT_THAT(TileHtml(list.stations(0)), HasSubstr("checkpoint overdue"));
  EXPECT_THAT(TileNames(TilesView(list, {"", "STOP"})), ElementsAre("stop"));
  EXPECT_THAT(TileNames(TilesView(list, {"", "OVERDUE"})), ElementsAre("stop", "late"));
}

}  // namespace
}  // namespace forewarn::views
