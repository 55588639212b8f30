#include "client/files/infer/profile.h"

#include <cmath>
#include <unordered_set>

#include "client/files/export_writer.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "proto/rules.h"

namespace forewarn::files {

ProfiledSheet::ProfiledSheet(const Sheet& sheet, const ReadOptions& options)
    : sheet_(sheet), options_(options), profiles_(sheet.headings.size()) {
  for (Profile& profile : profiles_) profile.values.reserve(row_count());
  // Row by row, which is the order of the cells in memory.
  for (size_t row = 0; row < row_count(); ++row) {
    for (size_t column = 0; column < column_count(); ++column) Add(row, column);
  }
  for (size_t column = 0; column < column_count(); ++column) {
    Profile& profile = profiles_[column];
    if (profile.words.count > profile.numbers && !sheet.exact) {
      if (Unit unit = FindUnit(Text(profile.words.first_row, column)); !unit.empty()) {
        Profile without_unit = std::exchange(profile, {});
        profile.unit = std::move(unit);
        for (size_t row = 0; row < row_count(); ++row) Add(row, column);
        if (profile.words.count * 10 > profile.numbers) profile = std::move(without_unit);
      }
    }
    if (profile.words.count > profile.numbers) continue;
    point_columns_ += profile.point_only.count > 0;
    comma_columns_ += profile.comma_only.count > 0;
  }
}

void ProfiledSheet::Add(size_t row, size_t column) {
  Profile& profile = profiles_[column];
  const std::string_view text = Text(row, column);
  Readings readings = text.empty() ? Readings{} : ReadNumber(profile.unit.Strip(text));
  // Among percentages, a bare 0.25 could be a quarter or a quarter of a percent.
  if (profile.unit.suffix == "%" && !text.ends_with('%') && text != "0") readings = {};
  // An export has points, whatever its labels look like, unless a spreadsheet has saved it anew.
  const bool as_exported = sheet_.exported && sheet_.delimiter == ',' && !options_.decimal_mark;
  if (options_.decimal_mark == '.' || as_exported) readings.comma.reset();
  if (options_.decimal_mark == ',') readings.point.reset();
  profile.values.push_back(readings.point.value_or(readings.comma.value_or(NAN)));
  if (!readings.any()) {
    if (!text.empty()) profile.words.Add(row);
    return;
  }
  ++profile.numbers;
  if (!readings.comma) {
    profile.point_only.Add(row);
  } else if (!readings.point) {
    profile.comma_only.Add(row);
  } else if (*readings.point != *readings.comma) {
    profile.ambiguous.Add(row);
  }
}

std::string_view ProfiledSheet::Text(size_t row, size_t column) const {
  const std::string_view cell = sheet_.at(row, column);
  if (sheet_.exported) return WithoutApostrophe(cell);
  const bool missing = sheet_.exact ? std::ranges::count(options_.missing, cell) > 0
                                    : IsMissing(cell, options_.missing);
  return missing ? std::string_view() : cell;
}

size_t ProfiledSheet::CountDistinct(size_t column, size_t limit) const {
  std::unordered_set<std::string_view> texts = {""};
  for (size_t row = 0; row < row_count() && texts.size() <= limit; ++row) {
    texts.insert(Text(row, column));
  }
  return texts.size() - 1;
}

std::string ProfiledSheet::Locate(size_t row, size_t column) const {
  return fmt::format("line {}, column {}", sheet_.rows[row].line, Quoted(name(column)));
}

void ProfiledSheet::Reread(size_t column, char decimal_mark) {
  Profile& profile = profiles_[column];
  for (size_t row = 0; row < row_count(); ++row) {
    const Readings readings = ReadNumber(profile.unit.Strip(Text(row, column)));
    profile.values[row] = (decimal_mark == ',' ? readings.comma : readings.point).value_or(NAN);
  }
}

absl::Status ProfiledSheet::SettleDecimalMark(size_t column, std::vector<std::string>& notes) {
  const Profile& profile = profiles_[column];
  const bool point = profile.point_only.count > 0;
  const bool comma = profile.comma_only.count > 0;
  if (point && comma) {
    const bool point_is_rare = profile.point_only.count < profile.comma_only.count;
    const size_t rare = (point_is_rare ? profile.point_only : profile.comma_only).first_row;
    const size_t usual = (point_is_rare ? profile.comma_only : profile.point_only).first_row;
    return Invalid(
        "{}: {} has another decimal mark than {} on line {}. Write them alike, or pass --nominal "
        "{} if they are not numbers",
        Locate(rare, column), Quoted(Text(rare, column)), Quoted(Text(usual, column)),
        sheet_.rows[usual].line, ShellWord(name(column)));
  }
  if (profile.ambiguous.count == 0) return absl::OkStatus();

  const size_t row = profile.ambiguous.first_row;
  const std::string_view example = Text(row, column);
  const char written = example.find(',') == std::string_view::npos ? '.' : ',';
  char mark = 0;
  if (point || comma) {
    mark = point ? '.' : ',';
  } else if ((point_columns_ > 0) != (comma_columns_ > 0)) {
    mark = point_columns_ > 0 ? '.' : ',';
  } else if (written == '.' && comma_columns_ == 0 && sheet_.delimiter != ';') {
    mark = '.';
  } else {
    return Invalid(
        "{}: the \"{}\" in {} could mark decimals or thousands; pass --decimal point or --decimal "
        "comma",
        Locate(row, column), written, Quoted(example));
  }
  if (mark == ',') Reread(column, mark);
  if (mark != written) {
    notes.push_back(fmt::format("Read {} as {} ({}).", Quoted(example), profile.values[row],
                                Locate(row, column)));
  }
  return absl::OkStatus();
}

}  // namespace forewarn::files
