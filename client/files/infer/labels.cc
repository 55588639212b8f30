#include "client/files/infer/labels.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <unordered_map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "client/files/infer/unlabelled_rows.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "common/status_macros.h"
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
            "{}: a label over several columns needs one 1 in each row and 0 in the others. If the "
            "columns are defects, of which a good part has none, pass them as --defect-counts",
            table.Locate(row, column));
      }
      labels[row] = table.name(column);
    }
  }
  return labels;
}

absl::StatusOr<std::vector<std::string>> ReadDefectCounts(const ScannedTable& table,
                                                          std::span<const size_t> columns) {
  std::vector<std::string> labels(table.row_count());
  for (const size_t column : columns) {
    for (size_t row = 0; row < table.row_count(); ++row) {
      if (table.Text(row, column).empty()) continue;
      const double count = table.contents(column).values[row];
      if (!(count >= 0)) {
        return Invalid("{}: {} is no count of defects; check --defect-counts",
                       table.Locate(row, column), Quoted(table.Text(row, column)));
      }
      if (count > 0 || labels[row].empty()) labels[row] = count > 0 ? "defect" : "good";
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

absl::StatusOr<std::vector<std::string>> ReadOneColumn(const ScannedTable& table, size_t column,
                                                       const ReadOptions& options) {
  if (!table.raw().exported && HoldsMeasurements(table, column)) return NotALabel(table, column);
  std::vector<std::string> labels(table.row_count());
  for (size_t row = 0; row < labels.size(); ++row) {
    std::string_view text = table.Text(row, column);
    if (const std::string_view cell = table.raw().at(row, column);
        text.empty() && !cell.empty() && IsKnownClass(cell, options)) {
      text = cell;
    }
    labels[row] = text;
    if (table.raw().exported) continue;
    if (text.find_first_of("\r\n") != std::string_view::npos) {
      return Invalid("{}: the label runs over several lines; look for a stray quotation mark",
                     table.Locate(row, column));
    }
    // NumPy writes 1 as 1.000000000000000000e+00.
    const double number = table.contents(column).values[row];
    if (text.find("e+") != std::string_view::npos && std::isfinite(number) &&
        !IsKnownClass(text, options)) {
      labels[row] = fmt::to_string(number);
    }
  }
  return labels;
}

// The spellings that stay apart from any other: the station's, and those that the user or the file
// declares side by side, such as "s" and "S".
std::set<std::string> ExactSpellings(const Heading& heading, const ReadOptions& options) {
  std::set<std::string> exact(options.station_labels.begin(), options.station_labels.end());
  for (const std::vector<std::string>* declared : {&heading.values, &options.classes}) {
    std::unordered_map<std::string, std::string> first_spellings;
    for (const std::string& value : *declared) {
      const std::string& first = first_spellings.try_emplace(LabelKey(value), value).first->second;
      if (first != value) exact.insert({first, value});
    }
  }
  return exact;
}

void UnifySpellings(const Heading& heading, const ReadOptions& options,
                    std::vector<std::string>& labels, std::vector<std::string>& notes) {
  const std::set<std::string> exact = ExactSpellings(heading, options);
  std::map<std::string, int> counts;
  for (std::string& label : labels) {
    if (const size_t size = WithoutZeroFraction(label).size();
        size < label.size() && !exact.contains(label))
      label.resize(size);
    if (!label.empty()) ++counts[label];
  }
  std::unordered_map<std::string, std::string> spellings;
  for (const auto& [label, count] : counts) {
    std::string& spelling = spellings[LabelKey(label)];
    if (spelling.empty() || count > counts.at(spelling)) spelling = label;
  }
  for (const std::string& label : options.station_labels) spellings[LabelKey(label)] = label;

  std::unordered_map<std::string, std::string> respelled;
  for (const auto& [label, count] : counts) {
    const std::string& spelling = spellings[LabelKey(label)];
    if (spelling == label || exact.contains(label)) continue;
    if (respelled.empty()) {
      notes.push_back(fmt::format("Spellings of one label count as one: {} is {}.", Quoted(label),
                                  Quoted(spelling)));
    }
    respelled[label] = spelling;
  }
  for (std::string& label : labels) {
    if (const auto found = respelled.find(label); found != respelled.end()) label = found->second;
  }
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ReadLabels(const ScannedTable& table, const Roles& roles,
                                                    const ReadOptions& options,
                                                    std::vector<std::string>& notes) {
  const std::vector<size_t>& columns = roles.label;
  if (!roles.counts_defects && columns.size() > kMaxLabels)
    return Invalid("--label takes at most {} columns", kMaxLabels);
  FOREWARN_ASSIGN_OR_RETURN(std::vector<std::string> labels,
                            roles.counts_defects ? ReadDefectCounts(table, columns)
                            : columns.size() > 1 ? ReadOneHot(table, columns)
                                                 : ReadOneColumn(table, columns[0], options));
  if (!table.raw().exported)
    UnifySpellings(table.raw().headings[columns[0]], options, labels, notes);
  std::set<std::string> distinct;
  for (const std::string& label : labels) {
    if (!label.empty()) distinct.insert(label);
    if (distinct.size() > kMaxLabels) return NotALabel(table, columns[0]);
  }
  if (table.raw().exported) return labels;
  FOREWARN_RETURN_IF_ERROR(SettleUnlabelledRows(table, columns, options, distinct, labels, notes));

  const std::vector<std::string>& known = options.station_labels;
  const auto in_file = [&distinct](const std::string& label) { return distinct.contains(label); };
  if (roles.label_is_guessed && known.size() > 1 && distinct.size() > 1 &&
      std::ranges::none_of(known, in_file)) {
    return Invalid(
        "the station has labels such as {}, and column {} has none of them. Name the label's "
        "column "
        "with --label, even if it is that one",
        Quoted(known[0]), Quoted(table.name(columns[0])));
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
