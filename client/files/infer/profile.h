#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "client/files/parse/sheet.h"
#include "client/files/parse/values.h"

namespace forewarn::files {

// What one column of a sheet holds.
struct Profile {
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
  // Numbers that can be read with just one decimal mark, and those that differ between the two.
  Occurrences point_only;
  Occurrences comma_only;
  Occurrences ambiguous;
  Unit unit;
};

// A sheet with its columns' contents worked out.
class ProfiledSheet {
 public:
  // Both must outlive it.
  ProfiledSheet(const Sheet& sheet, const ReadOptions& options);

  const Sheet& sheet() const { return sheet_; }
  size_t row_count() const { return sheet_.rows.size(); }
  size_t column_count() const { return profiles_.size(); }
  const Profile& profile(size_t column) const { return profiles_[column]; }
  const std::string& name(size_t column) const { return sheet_.headings[column].name; }

  // The cell's text; empty if it is missing.
  std::string_view Text(size_t row, size_t column) const;

  // How many different texts the column has, counting no further than `limit`.
  size_t CountDistinct(size_t column, size_t limit) const;

  // The start of a message about a cell: line 3, column "width".
  std::string Locate(size_t row, size_t column) const;

  // Reads a numeric feature's values with the decimal mark that the column, or else the file, shows
  // to be right. Fails where neither does, or where the column has both.
  absl::Status SettleDecimalMark(size_t column, std::vector<std::string>& notes);

  bool has_decimal_commas() const { return comma_columns_ > 0; }

 private:
  void Add(size_t row, size_t column);
  void Reread(size_t column, char decimal_mark);

  const Sheet& sheet_;
  const ReadOptions& options_;
  std::vector<Profile> profiles_;
  int point_columns_ = 0;
  int comma_columns_ = 0;
};

}  // namespace forewarn::files
