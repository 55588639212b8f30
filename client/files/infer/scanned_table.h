#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "client/files/parse/raw_table.h"
#include "client/files/parse/values.h"

namespace forewarn::files {

// A column with no more values than this may hold grades, such as 2, 3, 4 and "more".
inline constexpr size_t kMostGrades = 12;

// What one column holds. A word is any cell that is neither missing nor a number.
struct ColumnContents {
  // How often a kind of cell occurs, and the first row that has one.
  struct Occurrences {
    void Add(size_t row) {
      if (count++ == 0) first_row = row;
    }

    size_t count = 0;
    size_t first_row = 0;
  };

  bool all_numbers() const { return numbers > 0 && words.count == 0; }
  // The cells that are not missing.
  size_t filled() const { return numbers + words.count; }

  // Each row's number, NaN where there is none.
  std::vector<double> values;
  size_t numbers = 0;
  Occurrences words;
  // The numbers that are written as limits, such as "<0.50".
  Occurrences limits;
  // Numbers that can be read with just one decimal mark, and those that differ between the two.
  Occurrences point_only;
  Occurrences comma_only;
  Occurrences ambiguous;
  Unit unit;
};

// A raw table whose cells have been read as numbers where possible, and counted by kind.
class ScannedTable {
 public:
  // Both arguments must outlive it.
  ScannedTable(const RawTable& raw, const ReadOptions& options);

  const RawTable& raw() const { return raw_; }
  size_t row_count() const { return raw_.rows.size(); }
  size_t column_count() const { return columns_.size(); }
  const ColumnContents& contents(size_t column) const { return columns_[column]; }
  const std::string& name(size_t column) const { return raw_.headings[column].name; }

  // The cell's text; empty if it is missing.
  std::string_view Text(size_t row, size_t column) const;

  // How many different texts the column has, counting no further than `limit`.
  size_t CountDistinct(size_t column, size_t limit) const;

  // The first few cells that are not missing, for telling what kind a column is.
  std::vector<std::string_view> FirstTexts(size_t column) const;

  // The start of a message about a cell: line 3, column "width".
  std::string Locate(size_t row, size_t column) const;

  // Reads a numeric feature's values with the decimal mark that the column, or else the file, shows
  // to be right. Fails where neither does, or where the column has both.
  absl::Status ResolveDecimalMark(size_t column, std::vector<std::string>& notes);

  bool has_decimal_commas() const { return comma_columns_ > 0; }

 private:
  void Add(size_t row, size_t column);
  bool HoldsDurations(size_t column) const;
  void ReadWithUnit(size_t column);
  void Reread(size_t column, char decimal_mark);

  const RawTable& raw_;
  const ReadOptions& options_;
  std::vector<ColumnContents> columns_;
  int point_columns_ = 0;
  int comma_columns_ = 0;
};

}  // namespace forewarn::files
