#include "client/views/html/elements.h"

#include <fmt/core.h>

#include <vector>

#include "client/views/html/page.h"

namespace forewarn::views {
namespace {

// Only long texts may break within a word. Otherwise one long column would shred the short ones.
std::string CellClass(char alignment, const std::string& text) {
  constexpr size_t kLongText = 12;
  return fmt::format("{}{}", alignment, text.size() > kLongText ? " long" : "");
}

std::string TableHtml(const Listing& listing) {
  if (listing.rows.empty()) return "";
  // On a phone, a table with more columns shows each row as a paragraph.
  constexpr size_t kMostNarrowColumns = 3;
  // On a screen, one with more rows scrolls by itself.
  constexpr size_t kMostShortRows = 16;
  std::string html = fmt::format(R"(<div{}><table class="{}"><thead><tr>)",
                                 listing.rows.size() > kMostShortRows ? R"( class="scroll")" : "",
                                 listing.headings.size() > kMostNarrowColumns ? "wide" : "");
  std::vector<std::string> headings;
  for (const std::string& heading : listing.headings) {
    const char alignment = listing.alignment[headings.size()];
    html += fmt::format(R"(<th class="{}">{}</th>)", CellClass(alignment, heading),
                        headings.emplace_back(EscapeHtml(heading)));
  }
  html += "</tr></thead><tbody>";
  for (const std::vector<Cell>& row : listing.rows) {
    html += "<tr>";
    for (size_t i = 0; i < row.size(); ++i) {
      html += fmt::format(R"(<td class="{} {}" data-heading="{}">{}</td>)",
                          CellClass(listing.alignment[i], row[i].text), ToneClass(row[i].tone),
                          headings[i], EscapeHtml(row[i].text));
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>";
}

}  // namespace

std::string SectionHtml(const Section& section, std::string_view figure) {
  if (section.empty() && figure.empty()) return "";
  std::string html = fmt::format("<section><h3>{}</h3>", EscapeHtml(section.title));
  for (const std::string& text : section.sentences) html += "<p>" + EscapeHtml(text) + "</p>";
  return html.append(figure) + TableHtml(section.listing) + "</section>\n";
}

std::string PairHtml(std::string_view left, std::string_view right) {
  if (left.empty() && right.empty()) return "";
  return fmt::format(R"(<div class="pair">{}{}</div>)", left, right);
}

std::string FactsHtml(std::span<const Fact> facts) {
  std::string html = R"(<dl class="facts">)";
  for (const Fact& fact : facts) {
    html += fmt::format(R"(<div><dt>{}</dt><dd class="value">{}</dd><dd>{}</dd></div>)", fact.name,
                        EscapeHtml(fact.value), EscapeHtml(fact.meaning));
  }
  return html + "</dl>\n";
}

std::string ChapterHtml(std::string_view title, std::string_view content) {
  if (content.empty()) return "";
  return fmt::format(R"(<div class="chapter"><h2>{}</h2>{}</div>)", title, content);
}

}  // namespace forewarn::views
