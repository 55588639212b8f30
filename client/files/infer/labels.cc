#include "client/files/infer/labels.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "proto/limits.h"
#include "proto/rules.h"

namespace forewarn::files {
namespace {

// Programs write whole numbers as "1.0" once a column has held a fraction or a gap.
std::string_view WithoutZeroFraction(std::string_view label) {
  const size_t mark = label.find_last_not_of('0');
  if (mark == std::string_view::npos || mark + 1 == label.size()) return label;
  std::string_view digits = label.substr(0, mark);
  if (digits.starts_with('-')) digits.remove_prefix(1);
  const bool whole = !digits.empty() && std::ranges::all_of(digits, absl::ascii_isdigit);
  const bool fraction = label[mark] == '.' || (label[mark] == ',' && label.size() != mark + 4);
  return whole && fraction ? label.substr(0, mark) : label;
}

absl::StatusOr<std::vector<std::string>> ReadOneHot(const ScannedTable& table,
                                                    std::span<const size_t> columns) {
  std::vector<std::string> labels(table.row_count());
  for (const size_t column : columns) {
    for (size_t row = 0; row < table.row_count(); ++row) {
      const double value = table.contents(column).values[row];
      if (value == 0 || table.Text(row, column).empty()) continue;
      if (value != 1 || !labels[row].empty()) {
        return Invalid(
            "{}: a label over several columns needs one 1 in each row and 0 in the others; give "
            "--label a single column",
            table.Locate(row, column));
      }
      labels[row] = table.name(column);
    }
  }
  return labels;
}

absl::Status NotALabel(const ScannedTable& table, size_t column) {
  return Invalid(
      "column {} has {} different values in {} rows, so it cannot be the label (at most {} "
      "classes). Name the label with --label",
      Quoted(table.name(column)), table.CountDistinct(column, SIZE_MAX), table.row_count(),
      kMaxLabels);
}

bool HoldsMeasurements(const ScannedTable& table, size_t column) {
  const ColumnContents& contents = table.contents(column);
  const auto fractional = [](double value) { return std::abs(value - std::floor(value)) > 0; };
  return contents.all_numbers() && contents.numbers >= 10 &&
         std::ranges::any_of(contents.values, fractional) &&
         table.CountDistinct(column, contents.numbers) * 2 > contents.numbers;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ReadLabels(const ScannedTable& table,
                                                    std::span<const size_t> columns,
                                                    std::span<const std::string> station_labels,
                                                    std::vector<std::string>& notes) {
  if (columns.size() > kMaxLabels) return Invalid("--label takes at most {} columns", kMaxLabels);
  if (columns.size() > 1) return ReadOneHot(table, columns);
  const size_t column = columns[0];
  if (HoldsMeasurements(table, column)) return NotALabel(table, column);
  const bool exported = table.raw().exported;

  std::vector<std::string> labels(table.row_count());
  std::map<std::string, int> counts;
  for (size_t row = 0; row < labels.size(); ++row) {
    const std::string_view text = table.Text(row, column);
    if (!exported && text.find_first_of("\r\n") != std::string_view::npos) {
      return Invalid("{}: the label runs over several lines; look for a stray quotation mark",
                     table.Locate(row, column));
    }
    labels[row] = exported ? text : WithoutZeroFraction(text);
    if (!text.empty()) ++counts[labels[row]];
  }

  const auto key_of = [exported](const std::string& text) {
    return exported ? text : LabelKey(text);
  };
  std::unordered_map<std::string, std::string> spellings;
  for (const auto& [label, count] : counts) {
    std::string& spelling = spellings[key_of(label)];
    if (spelling.empty() || count > counts.at(spelling)) spelling = label;
  }
  if (spellings.size() > kMaxLabels) return NotALabel(table, column);
  for (const std::string& label : station_labels) spellings[key_of(label)] = label;

  std::unordered_map<std::string, std::string> respelled;
  for (const auto& [label, count] : counts) {
    const std::string& spelling = spellings[key_of(label)];
    if (spelling == label) continue;
    if (respelled.empty()) {
      notes.push_back(fmt::format("Spellings of one label count as one: {} is {}.", Quoted(label),
                                  Quoted(spelling)));
    }
    respelled[label] = spelling;
  }
  for (std::string& label : labels) {
    if (const auto found = respelled.find(label); found != respelled.end()) label = found->second;
  }
  return labels;
}

}  // namespace forewarn::files

std::string forewarn::LabelKey(std::string_view label) {
  std::string key = absl::StrReplaceAll(FoldCase(files::WithoutZeroFraction(Trim(label))),
                                        {{"\u2018", "'"}, {"\u2019", "'"}, {"\u2013", "-"}});
  absl::RemoveExtraAsciiWhitespace(&key);
  if (key.size() > 1 && key.ends_with('.')) key.pop_back();
  return key;
}
