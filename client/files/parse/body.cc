#include <algorithm>
#include <span>

#include "absl/strings/ascii.h"
#include "client/files/export_writer.h"
#include "client/files/parse/names.h"
#include "client/files/parse/sheet.h"
#include "client/files/parse/text.h"
#include "client/files/parse/values.h"
#include "common/invalid.h"
#include "proto/rules.h"

namespace forewarn::files {
namespace {

constexpr size_t kMostFooterRows = 5;

// What the IDs, the dates or the codes of one column have in common, and a remark has not.
struct Shape {
  static Shape Of(std::string_view text) {
    const auto letter = [](char c) { return absl::ascii_isalpha(c) || !absl::ascii_isascii(c); };
    return {std::ranges::any_of(text, letter), std::ranges::any_of(text, absl::ascii_isdigit),
            std::ranges::count(text, ' ')};
  }

  bool operator==(const Shape&) const = default;

  bool letters;
  bool digits;
  ptrdiff_t spaces;
};

// Whether the last of the rows is one of totals, or a remark below the table. A lone cell that
// resembles those above it is neither, but a sample that was never filled in.
bool EndsInFooter(const Cells& cells, std::span<const Record> rows) {
  const std::string_view first = cells.at(rows.back(), 0);
  if (first.empty() || ReadNumber(first).any()) return false;
  const bool total =
      IsAnyOf(Words(first), {"total", "totals", "grand total", "sum", "mean", "average"});
  if (!total && cells.FilledWidth(rows.back()) > 1) return false;
  const Shape shape = Shape::Of(first);
  return std::ranges::none_of(rows.first(rows.size() - 1), [&](const Record& row) {
    const std::string_view other = cells.at(row, 0);
    if (other.empty() || cells.FilledWidth(row) == 1) return false;
    return other == first || (!total && shape.digits && Shape::Of(other) == shape);
  });
}

// Two stray quotation marks turn the rows between them into one cell.
bool SwallowsRows(const Sheet& sheet, const Record& row) {
  const size_t width = sheet.headings.size();
  for (size_t column = 0; width > 2 && column < row.size; ++column) {
    const std::string_view cell = sheet.cells.at(row, column);
    const size_t breaks = std::max(std::ranges::count(cell, '\n'), std::ranges::count(cell, '\r'));
    const size_t delimiters = std::ranges::count(cell, sheet.delimiter);
    if (breaks > 0 && delimiters == breaks * (width - 1)) return true;
  }
  return false;
}

// Why a row of the body cannot be read; empty if it can. A spare empty cell is harmless, unless it
// shows that the row has slid into a last column that is mostly empty.
std::string FindFlaw(const Sheet& sheet, size_t index, bool last_mostly_empty, bool exported) {
  const Record& row = sheet.rows[index];
  const size_t width = sheet.headings.size();
  const size_t filled = sheet.cells.FilledWidth(row);
  const bool slid = last_mostly_empty && row.size > width && filled == width;
  if (row.size < width || filled > width || slid) {
    const size_t count = filled > width ? filled : row.size;
    return fmt::format("it has {} cell{}, but the table has {} columns", count,
                       count == 1 ? "" : "s", width);
  }
  const bool one_line = index + 1 < sheet.rows.size() && sheet.rows[index + 1].line == row.line + 1;
  if (exported || one_line || !SwallowsRows(sheet, row)) return "";
  return "a stray quotation mark makes the next rows part of one cell";
}

std::string DescribeSkipped(const Cells& cells, std::span<const Record> rows) {
  constexpr size_t kListed = 8;
  std::vector<std::string> items;
  for (const Record& row : rows.first(std::min(rows.size(), kListed))) {
    size_t column = 0;
    while (cells.at(row, column).empty()) ++column;
    items.push_back(fmt::format("line {} ({})", row.line, Quoted(cells.at(row, column))));
  }
  if (rows.size() > kListed) items.push_back(fmt::format("and {} more", rows.size() - kListed));
  return fmt::format("Skipped as titles, units or totals: {}.", fmt::join(items, ", "));
}

}  // namespace

absl::Status KeepBody(Sheet& sheet, size_t first, const std::optional<Record>& header,
                      const ReadOptions& options) {
  const Cells& cells = sheet.cells;
  const size_t width = sheet.headings.size();
  const bool exported = sheet.headings[0].name == kExportedId;
  size_t end = sheet.rows.size();
  while (!exported && end > first + 1 && end + kMostFooterRows > sheet.rows.size() &&
         EndsInFooter(cells, std::span(sheet.rows).subspan(first, end - first))) {
    --end;
  }
  const auto ends_empty = [&](const Record& row) {
    return row.size == width && cells.FilledWidth(row) < width;
  };
  const bool last_mostly_empty =
      2 * std::ranges::count_if(sheet.rows, ends_empty) > std::ssize(sheet.rows);
  const auto repeats_header = [&](const Record& row) {
    return header && cells.Equal(row, *header) && !ReadNumber(cells.at(row, 0)).any();
  };

  std::vector<Record> kept;
  std::vector<Record> skipped;
  for (size_t i = 0; i < sheet.rows.size(); ++i) {
    const Record& row = sheet.rows[i];
    if (i < first || i >= end || repeats_header(row)) {
      if (!header || row.line != header->line) skipped.push_back(row);
    } else if (std::string flaw = FindFlaw(sheet, i, last_mostly_empty, exported); flaw.empty()) {
      kept.push_back(row);
    } else if (options.skip_ragged) {
      sheet.rejected.push_back({.line = row.line, .id = "", .reason = std::move(flaw)});
    } else {
      return Invalid("line {}: {}. Mend it, or leave such rows out with --skip-ragged", row.line,
                     flaw);
    }
  }
  sheet.rows = std::move(kept);
  if (!skipped.empty()) sheet.notes.push_back(DescribeSkipped(cells, skipped));
  return absl::OkStatus();
}

}  // namespace forewarn::files
