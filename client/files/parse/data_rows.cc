#include <algorithm>
#include <span>

#include "absl/strings/ascii.h"
#include "client/files/parse/names.h"
#include "client/files/parse/raw_table.h"
#include "client/files/parse/text.h"
#include "client/files/parse/values.h"
#include "common/invalid.h"
#include "proto/rules.h"

namespace forewarn::files {
namespace {

constexpr size_t kMostFooterRows = 10;

// Whether the last of the rows is one of totals, or a remark below the table: a lone text that its
// column has nowhere else.
bool EndsInFooter(const Cells& cells, std::span<const RawRow> rows) {
  const RawRow& last = rows.back();
  const size_t column = cells.FirstFilled(last);
  const std::string_view text = cells.at(last, column);
  const bool total = column == 0 && IsAnyOf(NormalizedName(text), {"total", "totals", "grand total",
                                                                   "sum", "mean", "average"});
  const bool lone =
      cells.FilledWidth(last) == column + 1 && !IsQuantity(text) && !ReadNumberList(text);
  return (total || lone) &&
         std::ranges::none_of(rows.first(rows.size() - 1), [&](const RawRow& row) {
           return cells.at(row, column) == text && cells.FilledWidth(row) > 1;
         });
}

// Two stray quotation marks turn the rows between them into one cell.
bool SwallowsRows(const RawTable& raw, const RawRow& row) {
  const size_t width = raw.headings.size();
  for (size_t column = 0; width > 2 && column < row.size; ++column) {
    const std::string_view cell = raw.cells.at(row, column);
    const size_t breaks = std::max(std::ranges::count(cell, '\n'), std::ranges::count(cell, '\r'));
    const size_t delimiters = std::ranges::count(cell, raw.delimiter);
    if (breaks > 0 && delimiters == breaks * (width - 1)) return true;
  }
  return false;
}

// Why a data row cannot be read; empty if it can. A spare empty cell is harmless, unless it
// shows that the row was shifted into a last column that is mostly empty.
std::string FindRowError(const RawTable& raw, size_t index, bool last_mostly_empty) {
  const RawRow& row = raw.rows[index];
  const size_t width = raw.headings.size();
  const size_t filled = raw.cells.FilledWidth(row);
  const bool shifted = last_mostly_empty && row.size > width && filled == width;
  if (row.size < width || filled > width || shifted) {
    const size_t count = filled > width ? filled : row.size;
    return fmt::format("it has {} cell{}, but the table has {} columns", count,
                       count == 1 ? "" : "s", width);
  }
  const bool one_line = index + 1 < raw.rows.size() && raw.rows[index + 1].line == row.line + 1;
  if (raw.exported || one_line || !SwallowsRows(raw, row)) return "";
  return "a stray quotation mark makes the next rows part of one cell";
}

std::string DescribeSkipped(const Cells& cells, std::span<const RawRow> rows) {
  constexpr size_t kListed = 8;
  std::vector<std::string> items;
  for (const RawRow& row : rows.first(std::min(rows.size(), kListed))) {
    items.push_back(
        fmt::format("line {} ({})", row.line, Quoted(cells.at(row, cells.FirstFilled(row)))));
  }
  if (rows.size() > kListed) items.push_back(fmt::format("and {} more", rows.size() - kListed));
  return fmt::format("Skipped as titles, units, limits or totals: {}.", fmt::join(items, ", "));
}

}  // namespace

bool HasCaption(const RawTable& raw, size_t row, size_t sample) {
  const auto has_digit = [](std::string_view text) {
    return std::ranges::any_of(text, absl::ascii_isdigit);
  };
  const size_t column = raw.cells.FirstFilled(raw.rows[row]);
  const std::string_view word = raw.at(row, column);
  const std::string_view usual = raw.at(sample, column);
  // Among words, "upper" may just be a position.
  if (has_digit(word) || IsMissing(word, {}) || (!usual.empty() && !has_digit(usual))) return false;
  // In any language, such a row has a word where a number belongs, and stops short of the label.
  const bool stops_short =
      raw.cells.FilledWidth(raw.rows[row]) < raw.cells.FilledWidth(raw.rows[sample]);
  return (NamesLimit(word) || (IsQuantity(usual) && stops_short)) &&
         std::ranges::count(raw.rows, word,
                            [&](const RawRow& other) { return raw.cells.at(other, column); }) == 1;
}

absl::Status KeepDataRows(RawTable& raw, size_t first, const std::optional<RawRow>& header,
                          const ReadOptions& options) {
  const Cells& cells = raw.cells;
  const size_t width = raw.headings.size();
  size_t end = raw.rows.size();
  while (!raw.exported && end > first + 1 && end + kMostFooterRows > raw.rows.size() &&
         (HasCaption(raw, end - 1, (first + end - 1) / 2) ||
          EndsInFooter(cells, std::span(raw.rows).subspan(first, end - first)))) {
    --end;
  }
  const auto ends_empty = [&](const RawRow& row) {
    return row.size == width && cells.FilledWidth(row) < width;
  };
  const bool last_mostly_empty =
      2 * std::ranges::count_if(raw.rows, ends_empty) > std::ssize(raw.rows);
  const auto repeats_header = [&](const RawRow& row) {
    return header && cells.Equal(row, *header) && !ReadNumber(cells.at(row, 0)).any();
  };

  std::vector<RawRow> kept;
  std::vector<RawRow> skipped;
  for (size_t i = 0; i < raw.rows.size(); ++i) {
    const RawRow& row = raw.rows[i];
    if (i < first || i >= end || repeats_header(row)) {
      if (!header || row.line != header->line) skipped.push_back(row);
    } else if (std::string error = FindRowError(raw, i, last_mostly_empty); error.empty()) {
      kept.push_back(row);
    } else if (options.skip_ragged) {
      raw.rejected.push_back({.line = row.line, .id = "", .reason = std::move(error)});
    } else {
      return Invalid("line {}: {}. Mend it, or leave such rows out with --skip-ragged", row.line,
                     error);
    }
  }
  raw.rows = std::move(kept);
  if (!skipped.empty()) raw.notes.push_back(DescribeSkipped(cells, skipped));
  return absl::OkStatus();
}

}  // namespace forewarn::files
