#include "client/views/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8cpp/utf8.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "common/steering.h"

namespace forewarn::views {
namespace {

int CharacterWidth(char32_t c) { return utf8proc_charwidth(static_cast<utf8proc_int32_t>(c)); }

// These two take printable text.
int Width(std::string_view text) {
  int width = 0;
  for (auto next = text.begin(); next != text.end();) {
    width += CharacterWidth(utf8::unchecked::next(next));
  }
  return width;
}

std::string Shortened(std::string text, int width) {
  if (Width(text) <= width) return text;
  auto end = text.begin();
  for (auto next = end; (width -= CharacterWidth(utf8::unchecked::next(next))) >= 1;) end = next;
  return std::string(text.begin(), end) + "…";
}

std::string Styled(const Terminal& terminal, std::string_view code, std::string_view text) {
  if (!terminal.colour || code.empty()) return Printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", code, Printable(text));
}

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string printable;
  while (!text.empty()) {
    const std::string_view valid = text.substr(0, utf8::find_invalid(text));
    printable += EscapeSteering(valid);
    text.remove_prefix(valid.size());
    if (text.empty()) break;
    printable += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(1);
  }
  return printable;
}

Terminal Terminal::Of(int descriptor) {
  Terminal terminal;
  terminal.interactive = isatty(descriptor) == 1 && Variable("TERM") != "dumb";
  terminal.colour = terminal.interactive && Variable("NO_COLOR").empty();
  winsize size = {};
  if (terminal.interactive && ioctl(descriptor, TIOCGWINSZ, &size) == 0) {
    terminal.columns = size.ws_col;
    terminal.rows = size.ws_row;
  }
  return terminal;
}

std::string Terminal::Paint(std::string_view text, Tone tone) const {
  constexpr std::string_view kCodes[] = {"1;31", "1;33", "36", "1;32", ""};
  return Styled(*this, kCodes[static_cast<int>(tone)], text);
}

std::string Terminal::Bold(std::string_view text) const { return Styled(*this, "1", text); }

std::string Terminal::Dim(std::string_view text) const { return Styled(*this, "2", text); }

bool Terminal::Fits(std::string_view line) const {
  return columns == 0 || Width(Printable(line)) <= columns;
}

std::string Terminal::Paragraph(std::string_view text, int indent) const {
  std::string paragraph(indent, ' ');
  int used = indent;
  for (const std::string& word : std::vector<std::string>(absl::StrSplit(Printable(text), ' '))) {
    if (used > indent && columns > 0 && used + 1 + Width(word) > columns) {
      paragraph.append(1, '\n').append(used = indent, ' ');
    } else if (used > indent) {
      paragraph += ' ';
      ++used;
    }
    paragraph += word;
    used += Width(word);
  }
  return paragraph + '\n';
}

std::string Terminal::Table(const Listing& listing, int indent) const {
  constexpr int kGap = 2;
  constexpr int kNarrowestCut = 12;
  const auto stands_alone = [&](size_t column, int width) {
    constexpr int kWidestInLine = 40;
    return columns > 0 && column == 0 && listing.alignment.ends_with('l') && width > kWidestInLine;
  };
  std::vector<Cell> headings;
  std::vector<int> widths;
  for (const std::string& heading : listing.headings) {
    headings.emplace_back(absl::AsciiStrToUpper(heading));
    widths.push_back(Width(heading));
  }
  for (const std::vector<Cell>& row : listing.rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const int width = Width(Printable(row[i].text));
      if (!stands_alone(i, width)) widths[i] = std::max(widths[i], width);
    }
  }
  if (columns > 0 && listing.alignment.ends_with('l')) {
    int room = columns - indent;
    for (size_t i = 0; i + 1 < widths.size(); ++i) room -= widths[i] + kGap;
    if (room < std::min(kNarrowestCut, widths.back())) {
      widths.pop_back();
    } else {
      widths.back() = std::min(widths.back(), room);
    }
  }

  std::string table;
  const auto add_row = [&](const std::vector<Cell>& row) {
    int spaces = indent;
    for (size_t i = 0; i < widths.size(); ++i) {
      std::string text = Printable(row[i].text);
      if (stands_alone(i, Width(text))) table += Paragraph(std::exchange(text, ""), indent);
      text = Shortened(text, widths[i]);
      const int padding = widths[i] - Width(text);
      const bool right = listing.alignment[i] == 'r';
      spaces += right ? padding : 0;
      if (!text.empty()) {
        table.append(std::exchange(spaces, 0), ' ');
        table += &row == &headings ? Dim(text) : Paint(text, row[i].tone);
      }
      spaces += kGap + (right ? 0 : padding);
    }
    table += '\n';
  };
  add_row(headings);
  std::ranges::for_each(listing.rows, add_row);
  return table;
}

}  // namespace forewarn::views
