#include <algorithm>
#include <unordered_set>

#include "absl/strings/match.h"
#include "client/files/parse/export_format.h"
#include "client/files/parse/names.h"
#include "client/files/parse/raw_table.h"
#include "client/files/parse/text.h"
#include "client/files/parse/values.h"
#include "common/invalid.h"
#include "common/status_macros.h"

namespace forewarn::files {
namespace {

constexpr size_t kRowsToCompare = 200;
constexpr size_t kRowsToSearch = 10'000;
constexpr size_t kMostHeaderRows = 10;

// How many of a row's cells resemble the rest of their column, and how many stand out.
struct Resemblance {
  int alike = 0;
  int unlike = 0;
};

// Finds where a table starts, and its header.
class TableFinder {
 public:
  TableFinder(RawTable& raw, const ReadOptions& options)
      : raw_(raw), options_(options), width_(CommonestWidth(raw.rows)) {}

  absl::Status Run() {
    DropEmptyLastColumns();
    size_t first = 0;
    while (first < std::min(raw_.rows.size(), kRowsToCompare) && IsTitle(first)) ++first;
    if (first == std::min(raw_.rows.size(), kRowsToCompare)) first = 0;

    // An export has exactly one header row, whatever its rows look like.
    const bool export_header = IsExportHeader(raw_.at(first, 0));
    raw_.has_header = options_.header.value_or(true);
    if (!options_.header && !export_header) {
      FOREWARN_ASSIGN_OR_RETURN(raw_.has_header, LooksLikeHeader(first));
    }
    raw_.headings.resize(width_);
    size_t first_data_row = first;
    if (raw_.has_header) {
      header_ = raw_.rows[first];
      first_data_row = export_header ? first + 1 : SkipFurtherHeaders(first);
      FOREWARN_RETURN_IF_ERROR(ReadHeadings(first_data_row));
    }
    NameColumns(raw_);
    return KeepDataRows(raw_, first_data_row, header_, options_);
  }

 private:
  void DropEmptyLastColumns() {
    size_t widest = 0;
    for (const RawRow& row : raw_.rows) widest = std::max(widest, raw_.cells.FilledWidth(row));
    width_ = std::min(width_, widest);
  }

  size_t FilledCells(size_t row) const {
    size_t count = 0;
    for (size_t column = 0; column < width_; ++column) count += !raw_.at(row, column).empty();
    return count;
  }

  size_t DistinctCells(size_t row) const {
    std::unordered_set<std::string_view> cells = {""};
    for (size_t column = 0; column < width_; ++column) cells.insert(raw_.at(row, column));
    return cells.size() - 1;
  }

  bool HasNumber(size_t row) const {
    for (size_t column = 0; column < width_; ++column) {
      if (ReadNumber(raw_.at(row, column)).any()) return true;
    }
    return false;
  }

  // Whether a sample below `row` has the word in that column. A header's words come back too, where
  // it is repeated or where its cells are merged down, but only in rows without a number.
  bool ComesBack(std::string_view word, size_t row, size_t column) const {
    const bool samples_have_numbers = HasNumber((row + raw_.rows.size()) / 2);
    for (size_t other = row + 1; other < std::min(raw_.rows.size(), kRowsToSearch); ++other) {
      const std::string_view cell = raw_.at(other, column);
      if (!absl::EqualsIgnoreCase({cell.data(), cell.size()}, {word.data(), word.size()})) continue;
      if (samples_have_numbers ? HasNumber(other)
                               : !raw_.cells.Equal(raw_.rows[row], raw_.rows[other]))
        return true;
    }
    return false;
  }

  Resemblance Compare(size_t row) const {
    // R writes no name above its row names, so its header is one cell short.
    const size_t shift = raw_.rows[row].size + 1 == width_ ? 1 : 0;
    // The rows to compare with come from all over the file, since it may be sorted.
    const size_t step = (raw_.rows.size() - row) / kRowsToCompare + 1;
    Resemblance result;
    for (size_t column = shift; column < width_; ++column) {
      const std::string_view cell = raw_.at(row, column - shift);
      if (IsMissing(cell, options_.missing)) continue;
      size_t numbers = 0;
      size_t words = 0;
      std::unordered_set<std::string> distinct;
      const size_t end = raw_.rows.size();
      for (size_t other = row + 1; other < end; other += other < row + 10 ? 1 : step) {
        const std::string_view value = raw_.at(other, column);
        if (IsMissing(value, options_.missing)) continue;
        const bool number = IsQuantity(value);
        ++(number ? numbers : words);
        if (!number) distinct.insert(FoldCase(value));
      }
      if (numbers > 0 && numbers >= words) {
        ++(IsQuantity(cell) ? result.alike : result.unlike);
      } else if (ComesBack(cell, row, column)) {
        ++result.alike;
      } else if (words > 0 && distinct.size() * 2 <= words) {
        ++result.unlike;
      }
    }
    return result;
  }

  bool IsTitle(size_t row) const {
    const size_t size = raw_.rows[row].size;
    if (size + 1 >= width_ && FilledCells(row) * 2 > width_) return false;
    if (size < width_) return true;
    const Resemblance resemblance = Compare(row);
    return resemblance.unlike > 0 || resemblance.alike == 0;
  }

  // Whether the row has a name that the caller expects, or the 0, 1, 2 that pandas makes up.
  bool HasKnownNames(size_t row) const {
    std::unordered_set<std::string> names = {"label", "class", "target", FoldCase(options_.id)};
    for (const std::string& name : options_.label) names.insert(FoldCase(name));
    for (const v1::Feature& feature : options_.station_features) {
      names.insert(FoldCase(feature.name()));
    }
    const size_t start = raw_.at(row, 0).empty() ? 1 : 0;
    bool counts_up = width_ > 3;
    bool known = false;
    for (size_t column = start; column < width_; ++column) {
      const std::string_view cell = raw_.at(row, column);
      if (column + 1 < width_) counts_up &= cell == std::to_string(column - start);
      known |= !cell.empty() && !ReadNumber(cell).any() && names.contains(FoldCase(cell));
    }
    return counts_up || (known && (row + 1 == raw_.rows.size() || Compare(row).unlike > 0));
  }

  absl::StatusOr<bool> LooksLikeHeader(size_t row) const {
    if (HasKnownNames(row)) return true;
    const Resemblance resemblance = Compare(row);
    if (resemblance.unlike > resemblance.alike) return true;
    if (resemblance.unlike == 0) return resemblance.alike == 0 && !HasNumber(row);
    if (options_.station_mapping.has_header()) return options_.station_mapping.header();
    return Invalid(
        "line {} could be the column names or a sample; say which with --header or --no-header",
        raw_.rows[row].line);
  }

  bool IsFurtherHeader(size_t row) const {
    if (HasNumber(row)) return false;
    const Resemblance resemblance = Compare(row);
    return resemblance.alike == 0 && resemblance.unlike >= 2;
  }

  // Group names may stand above the column names, and types, units and limits below them. Gives the
  // first row of data.
  size_t SkipFurtherHeaders(size_t first) {
    size_t row = first + 1;
    if (const size_t declarations = ReadDeclarations(raw_, row)) return row + declarations;
    for (; row < first + kMostHeaderRows && row + 1 < raw_.rows.size(); ++row) {
      if (IsFurtherHeader(row)) {
        if (header_->line == raw_.rows[first].line && DistinctCells(row) > DistinctCells(first))
          header_ = raw_.rows[row];
      } else if (!HasCaption(raw_, row, std::min(row + kMostHeaderRows, raw_.rows.size() - 1))) {
        break;
      }
    }
    return row;
  }

  absl::Status ReadHeadings(size_t first_data_row) {
    const size_t shift = header_->size + 1 == width_ ? 1 : 0;
    std::unordered_set<std::string_view> row_names;
    for (size_t row = first_data_row; shift == 1 && row < raw_.rows.size(); ++row) {
      row_names.insert(raw_.at(row, 0));
    }
    const bool names_rows = row_names.size() == raw_.rows.size() - first_data_row;
    if ((header_->size < width_ && !(shift == 1 && names_rows)) ||
        raw_.cells.FilledWidth(*header_) > width_) {
      return Invalid("line {} names {} columns, but most rows have {} cells; check --delimiter",
                     header_->line, raw_.cells.FilledWidth(*header_), width_);
    }
    for (size_t column = shift; column < width_; ++column) {
      raw_.headings[column].name = raw_.cells.at(*header_, column - shift);
    }
    return absl::OkStatus();
  }

  RawTable& raw_;
  const ReadOptions& options_;
  size_t width_;
  std::optional<RawRow> header_;
};

}  // namespace

absl::Status FindTable(RawTable& raw, const ReadOptions& options) {
  return TableFinder(raw, options).Run();
}

}  // namespace forewarn::files
