#include "client/files/infer/scanned_table.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>
#include <utility>

#include "client/files/parse/export_format.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "common/shell_word.h"
#include "proto/rules.h"

namespace forewarn::files {

ScannedTable::ScannedTable(const RawTable& raw, const ReadOptions& options)
    : raw_(raw), options_(options), columns_(raw.headings.size()) {
  for (ColumnContents& contents : columns_) contents.values.reserve(row_count());
  // Row by row, which is the order of the cells in memory.
  for (size_t row = 0; row < row_count(); ++row) {
    for (size_t column = 0; column < column_count(); ++column) Add(row, column);
  }
  for (size_t column = 0; column < column_count(); ++column) {
    ColumnContents& contents = columns_[column];
    if (contents.words.count > contents.numbers && !raw.verbatim) ReadWithUnit(column);
    if (contents.words.count > contents.numbers) continue;
    point_columns_ += contents.point_only.count > 0;
    comma_columns_ += contents.comma_only.count > 0;
  }
}

// A clock would hardly stay within the hour after midnight and go back and forth.
bool ScannedTable::HoldsDurations(size_t column) const {
  constexpr double kHour = 3600;
  if (raw_.headings[column].type != DeclaredType::kNone) return false;
  std::vector<double> seconds;
  for (size_t row = 0; row < row_count(); ++row) {
    if (Text(row, column).empty()) continue;
    if (seconds.emplace_back(ReadDuration(Text(row, column)).value_or(kHour)) >= kHour)
      return false;
  }
  return !std::ranges::is_sorted(seconds) && !std::ranges::is_sorted(seconds, std::greater<>());
}

void ScannedTable::ReadWithUnit(size_t column) {
  ColumnContents& contents = columns_[column];
  Unit unit = FindUnit(WithoutLimitSign(Text(contents.words.first_row, column)));
  if (HoldsDurations(column)) unit.suffix = kDurationUnit;
  for (const v1::MappedColumn& mapped : options_.station_mapping.columns()) {
    if (mapped.unit().empty() || mapped.name() != name(column)) continue;
    if (!unit.empty() || mapped.unit() == kDurationUnit) unit.suffix = mapped.unit();
  }
  if (unit.empty()) return;
  ColumnContents without_unit = std::exchange(contents, {});
  contents.unit = std::move(unit);
  for (size_t row = 0; row < row_count(); ++row) Add(row, column);
  // Codes such as "3A" and "12B" have neither a space nor a fraction. Measurements in units that
  // cannot be converted stay numeric, so that they are reported and not dropped.
  const auto is_measurement = [](std::string_view text) {
    return text.find_first_of(" .,") != std::string_view::npos && !FindUnit(text).empty();
  };
  const std::vector<std::string_view> texts = FirstTexts(column);
  const bool measured = 2 * std::ranges::count_if(texts, is_measurement) > std::ssize(texts) &&
                        CountDistinct(column, kMostGrades + 1) > kMostGrades;
  if (contents.words.count * 10 > contents.numbers && !measured) contents = std::move(without_unit);
}

void ScannedTable::Add(size_t row, size_t column) {
  ColumnContents& contents = columns_[column];
  const std::string_view text = Text(row, column);
  NumberReadings readings = text.empty() ? NumberReadings{} : contents.unit.Read(text);
  if (!readings.any() && !text.empty() && WithoutLimitSign(text) != text) {
    readings = contents.unit.Read(WithoutLimitSign(text));
    if (readings.any()) contents.limits.Add(row);
  }
  // Among percentages, a bare 0.25 could be a quarter or a quarter of a percent. Beside 4.7k, a
  // bare 470 is hardly 470k.
  const std::string& suffix = contents.unit.suffix;
  if (suffix.size() == 1 && IsAnyOf(suffix, {"%", "k", "M"}) && !text.ends_with(suffix) &&
      text != "0")
    readings = {};
  // An export has points, whatever its labels look like, unless a spreadsheet has saved it anew.
  const bool as_exported = raw_.exported && raw_.delimiter == ',' && !options_.decimal_mark;
  if (options_.decimal_mark == '.' || as_exported) readings.comma.reset();
  if (options_.decimal_mark == ',') readings.point.reset();
  contents.values.push_back(readings.point.value_or(readings.comma.value_or(NAN)));
  if (!readings.any()) {
    if (!text.empty()) contents.words.Add(row);
    return;
  }
  ++contents.numbers;
  if (!readings.comma) {
    contents.point_only.Add(row);
  } else if (!readings.point) {
    contents.comma_only.Add(row);
  } else if (*readings.point != *readings.comma) {
    contents.ambiguous.Add(row);
  }
}

std::string_view ScannedTable::Text(size_t row, size_t column) const {
  const std::string_view cell = raw_.at(row, column);
  if (raw_.exported) return WithoutApostrophe(cell);
  const bool missing = raw_.verbatim ? std::ranges::count(options_.missing, cell) > 0
                                     : IsMissing(cell, options_.missing);
  return missing ? std::string_view() : cell;
}

size_t ScannedTable::CountDistinct(size_t column, size_t limit) const {
  std::unordered_set<std::string_view> texts = {""};
  for (size_t row = 0; row < row_count() && texts.size() <= limit; ++row) {
    texts.insert(Text(row, column));
  }
  return texts.size() - 1;
}

std::vector<std::string_view> ScannedTable::FirstTexts(size_t column) const {
  constexpr size_t kCount = 20;
  std::vector<std::string_view> texts;
  for (size_t row = 0; row < row_count() && texts.size() < kCount; ++row) {
    if (const std::string_view text = Text(row, column); !text.empty()) texts.push_back(text);
  }
  return texts;
}

std::string ScannedTable::Locate(size_t row, size_t column) const {
  return fmt::format("line {}, column {}", raw_.rows[row].line, Quoted(name(column)));
}

void ScannedTable::Reread(size_t column, char decimal_mark) {
  ColumnContents& contents = columns_[column];
  for (size_t row = 0; row < row_count(); ++row) {
    const NumberReadings readings = contents.unit.Read(WithoutLimitSign(Text(row, column)));
    contents.values[row] = (decimal_mark == ',' ? readings.comma : readings.point).value_or(NAN);
  }
}

absl::Status ScannedTable::ResolveDecimalMark(size_t column, std::vector<std::string>& notes) {
  const ColumnContents& contents = columns_[column];
  const bool point = contents.point_only.count > 0;
  const bool comma = contents.comma_only.count > 0;
  if (point && comma) {
    const bool point_is_rare = contents.point_only.count < contents.comma_only.count;
    const size_t rare = (point_is_rare ? contents.point_only : contents.comma_only).first_row;
    const size_t usual = (point_is_rare ? contents.comma_only : contents.point_only).first_row;
    return Invalid(
        "{}: {} has another decimal mark than {} on line {}. Write them alike, or pass --nominal "
        "{} if they are not numbers",
        Locate(rare, column), Quoted(Text(rare, column)), Quoted(Text(usual, column)),
        raw_.rows[usual].line, ShellWord(name(column)));
  }
  if (contents.ambiguous.count == 0) return absl::OkStatus();

  const size_t row = contents.ambiguous.first_row;
  const std::string_view example = Text(row, column);
  const char written = example.find(',') == std::string_view::npos ? '.' : ',';
  char mark = 0;
  if (point || comma) {
    mark = point ? '.' : ',';
  } else if ((point_columns_ > 0) != (comma_columns_ > 0)) {
    mark = point_columns_ > 0 ? '.' : ',';
  } else if (!options_.station_mapping.decimal_mark().empty()) {
    mark = options_.station_mapping.decimal_mark() == "," ? ',' : '.';
  } else if (written == '.' && comma_columns_ == 0 && raw_.delimiter != ';') {
    mark = '.';
  } else {
    return Invalid(
        "{}: the \"{}\" in {} could mark decimals or thousands; pass --decimal point or --decimal "
        "comma",
        Locate(row, column), written, Quoted(example));
  }
  if (mark == ',') Reread(column, mark);
  if (mark != written) {
    notes.push_back(fmt::format("Read {} as {} ({}).", Quoted(example), contents.values[row],
                                Locate(row, column)));
  }
  return absl::OkStatus();
}

}  // namespace forewarn::files
