#include "client/views/html/board.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "absl/strings/ascii.h"
#include "client/views/html/assets.h"
#include "client/views/html/page.h"
#include "client/views/html/tile.h"
#include "client/views/names.h"
#include "client/views/wording.h"

namespace forewarn::views {
namespace {

// As many as a full-HD screen shows in type that can be read from across a room.
constexpr int kTilesPerPage = 42;
// With more on a page, there is no room for sentences.
constexpr int kMostFullTiles = 12;

// Most urgent first.
struct ByUrgency {
  bool operator()(const Badge& a, const Badge& b) const {
    return std::tie(a.tone, a.word) < std::tie(b.tone, b.word);
  }
};

// The totals that a station counts in, the most urgent first. Good news counts only while it is up
// to date; any other verdict counts until it is withdrawn.
std::vector<Badge> TotalsOf(const v1::Station& station) {
  std::vector<Badge> badges;
  if (IsStalled(station)) {
    badges.push_back(BadgeOf(station));
  } else if (!UpdatingNotice(station).empty()) {
    badges.push_back({"UPDATING", Tone::kNeutral});
  }
  const Badge verdict = BadgeOf(station.verdict());
  if (badges.empty() || verdict.tone != Tone::kGood) badges.push_back(verdict);
  std::ranges::sort(badges, ByUrgency());
  return badges;
}

std::string PercentEncoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text) {
    encoded += absl::ascii_isalnum(c) || c == '_' ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

std::string BoardAddress(const BoardFilter& filter) {
  return fmt::format("/?name={}&amp;show={}&amp;page={}", PercentEncoded(filter.name),
                     PercentEncoded(filter.show), filter.page);
}

std::string TotalHtml(const BoardFilter& filter, const Badge& badge, int count) {
  return fmt::format(R"(<a class="{}" id="show-{}" href="{}" aria-current="{}"><b>{}</b> {}</a>)",
                     ToneClass(badge.tone), badge.word, BoardAddress({filter.name, badge.word}),
                     filter.show == badge.word, Count(count),
                     badge.word.empty() ? "in all" : Spaced(badge));
}

// The pages form a ring.
std::string PagerHtml(const BoardFilter& filter, int page, int page_count) {
  if (page_count < 2) return "";
  const auto address = [&](int step) {
    return BoardAddress(
        {filter.name, filter.show, (page - 1 + step + page_count) % page_count + 1});
  };
  return fmt::format(R"(<p id="pager"><a id="previous" href="{}">Previous</a> )"
                     R"(<span>Page {} of {}</span> <a id="next" href="{}">Next</a></p>)",
                     address(-1), page, page_count, address(1));
}

std::string SearchBoxHtml(const BoardFilter& filter) {
  return fmt::format(R"(<a class="home" href="/">Forewarn</a><input type="search" value="{}" )"
                     R"(placeholder="Find a station" aria-label="Find a station">)",
                     EscapeHtml(filter.name));
}

}  // namespace

BoardView TilesView(const v1::ListStationsResponse& list, const BoardFilter& filter) {
  if (list.stations().empty()) {
    return {"Board",
            R"(<p class="empty">No stations yet. <code>forewarn send</code> starts one.</p>)"};
  }
  const std::string sought = Folded(filter.name);
  int match_count = 0;
  std::map<Badge, int, ByUrgency> totals;
  std::map<Badge, std::vector<const v1::Station*>, ByUrgency> groups;
  for (const v1::Station* station : InNameOrder(list)) {
    if (!sought.empty() && Folded(station->name()).find(sought) == std::string::npos) continue;
    ++match_count;
    const std::vector<Badge> badges = TotalsOf(*station);
    for (const Badge& badge : badges) ++totals[badge];
    if (filter.show.empty() || std::ranges::count(badges, filter.show, &Badge::word) > 0) {
      groups[badges.front()].push_back(station);
    }
  }
  std::vector<const v1::Station*> stations;
  for (const auto& [badge, group] : groups) {
    stations.insert(stations.end(), group.begin(), group.end());
  }

  const int count = std::ssize(stations);
  const int page_count = std::max(1, (count + kTilesPerPage - 1) / kTilesPerPage);
  const int page = std::clamp(filter.page, 1, page_count);
  std::string html = R"(<header class="summary"><p class="totals">)";
  for (const auto& [badge, total] : totals) html += TotalHtml(filter, badge, total);
  html += TotalHtml(filter, {}, match_count) + "</p>" + PagerHtml(filter, page, page_count) +
          "</header>";
  if (count == 0) return {"Board", html + R"(<p class="empty">No station matches.</p>)"};
  html += fmt::format(R"(<div id="tiles" class="{}">)", count > kMostFullTiles ? "dense" : "");
  for (int i = (page - 1) * kTilesPerPage; i < std::min(count, page * kTilesPerPage); ++i) {
    html += TileHtml(*stations[i]);
  }
  return {"Board", html + "</div>"};
}

BoardView NoStationView() {
  return {"No such station",
          R"(<p class="empty">There is no such station. It may have been deleted.</p>)"};
}

std::string BoardPage::Html() const {
  return Page{
      .title = failure.empty() ? view.title : "No data",
      .style = fmt::format("{}{}", filter == nullptr ? kReportStyle : "", kBoardStyle),
      .live = true,
      .body = fmt::format(
          R"(<body class="board{}" data-timeout="{}"><nav>{}<span id="updated"></span></nav>)"
          R"(<div id="stale" role="alert"><strong>NO DATA</strong> <span>{}</span></div>)"
          R"(<main>{}</main><script src="/board.js"></script></body>)",
          failure.empty() ? "" : " stale", timeout_seconds,
          filter == nullptr ? R"(<a class="home" href="/">← All stations</a>)"
                            : SearchBoxHtml(*filter),
          EscapeHtml(failure), view.content)}
      .Html();
}

std::string_view BoardScript() { return kBoardScript; }

}  // namespace forewarn::views
