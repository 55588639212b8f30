#include "client/files/infer/label_column.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <optional>
#include <unordered_map>

#include "absl/strings/ascii.h"
#include "client/files/infer/label_words.h"
#include "client/files/parse/names.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "common/shell_word.h"
#include "common/status_macros.h"
#include "proto/limits.h"
#include "proto/rules.h"

namespace forewarn::files {
namespace {

// The share of ones in a column of nothing but 0 and 1; otherwise -1.
double ShareOfOnes(const ColumnContents& contents) {
  size_t ones = 0;
  for (const double value : contents.values) {
    if (value != 0 && value != 1) return -1;
    ones += value == 1;
  }
  return static_cast<double>(ones) / contents.values.size();
}

// The shortest run of last columns that has exactly one 1 in every row; empty if there is none.
// Fails if a run has that in all but a few rows, which may be unlabelled or of a further class.
absl::StatusOr<std::vector<size_t>> FindOneHot(const ScannedTable& table,
                                               std::span<const size_t> candidates) {
  std::vector<double> sums(table.row_count());
  absl::Status ambiguity;
  for (size_t count = 1; count < candidates.size(); ++count) {
    const size_t first = candidates[candidates.size() - count];
    if (ShareOfOnes(table.contents(first)) < 0) break;
    std::ranges::transform(sums, table.contents(first).values, sums.begin(), std::plus<>());
    const auto [least, most] = std::ranges::minmax(sums);
    if (most > 1 || (least == 1 && count == 1)) break;
    if (least == 1) return std::vector(candidates.end() - count, candidates.end());
    if (count == 1 || std::ranges::count(sums, 0) * 20 > std::ssize(sums)) continue;
    ambiguity = Invalid(
        "columns {0} to {1} look like a one-hot label, but line {2} has no 1 in them. Name the "
        "label with --label, such as --label {0}-{1}",
        first + 1, candidates.back() + 1,
        table.raw().rows[std::ranges::find(sums, 0) - sums.begin()].line);
  }
  FOREWARN_RETURN_IF_ERROR(ambiguity);
  return std::vector<size_t>();
}

// Whether each value of one column always comes with the same value of the other.
bool Determines(const ScannedTable& table, size_t from, size_t to) {
  std::unordered_map<std::string_view, std::string_view> mapping;
  for (size_t row = 0; row < table.row_count(); ++row) {
    const std::string_view value = table.Text(row, from);
    const std::string_view mapped = table.Text(row, to);
    if (value.empty() || mapped.empty()) continue;
    if (mapping.try_emplace(value, mapped).first->second != mapped) return false;
  }
  return mapping.size() > 1;
}

// Classes that are written as numbers are whole, and few.
bool LooksMeasured(const ScannedTable& table, size_t column) {
  constexpr size_t kMostCodes = 30;
  const ColumnContents& contents = table.contents(column);
  const size_t distinct = table.CountDistinct(column, kMostCodes + 1);
  const auto fractional = [](double value) { return value - std::floor(value) > 0; };
  return contents.all_numbers() && table.raw().headings[column].type != DeclaredType::kNominal &&
         (distinct > kMostCodes ||
          (distinct > 2 && std::ranges::any_of(contents.values, fractional)));
}

bool CouldBeClasses(const ScannedTable& table, size_t column) {
  const size_t distinct = table.CountDistinct(column, kMaxLabels + 1);
  return distinct > 1 && distinct <= kMaxLabels && distinct * 2 <= table.row_count() &&
         !LooksMeasured(table, column);
}

// Whether the column's name or its values, such as "ok", say that it is a label.
bool SaysLabel(const ScannedTable& table, size_t column) {
  return NamesLabel(table.name(column)) ||
         std::ranges::any_of(table.FirstTexts(column), IsVerdictWord);
}

bool IsLikelyLabel(const ScannedTable& table, size_t column) {
  return SaysLabel(table, column) && CouldBeClasses(table, column);
}

absl::Status AskWhich(const ScannedTable& table, size_t first, size_t second) {
  return Invalid("{} and {} could each be the label. Say which with --label, such as --label {}",
                 Quoted(table.name(first)), Quoted(table.name(second)),
                 ShellWord(table.name(first)));
}

// A last column with many gaps may be a label that is still being filled in. It may also be remarks
// or the kind of defect, so this fails if a column without such gaps could be the label.
absl::Status CheckLastIsFilled(const ScannedTable& table, std::span<const size_t> candidates) {
  const auto has_many_gaps = [&table](size_t column) {
    return table.contents(column).filled() * 4 < table.row_count() * 3;
  };
  const size_t last = candidates.back();
  if (!has_many_gaps(last) || table.CountDistinct(last, kMaxLabels + 1) > kMaxLabels)
    return absl::OkStatus();
  std::optional<size_t> rival;
  for (const size_t column : candidates) {
    if (has_many_gaps(column) || !CouldBeClasses(table, column)) continue;
    if (SaysLabel(table, column) || !SaysLabel(table, last)) rival = column;
    if (SaysLabel(table, column)) break;
  }
  if (!rival) return absl::OkStatus();
  return Invalid(
      "the last column, {}, is empty in {} of {} rows, so it may not be the label. Name the label "
      "with --label, such as --label {}",
      Quoted(table.name(last)), table.row_count() - table.contents(last).filled(),
      table.row_count(), ShellWord(table.name(*rival)));
}

// Whether the last two columns have names such as "sensor 8" and "sensor 9".
bool EndsInSeries(const ScannedTable& table, std::span<const size_t> candidates) {
  return table.raw().has_header && std::ranges::all_of(candidates.last(2), [&](size_t column) {
           return absl::ascii_isdigit(table.name(column).back());
         });
}

// Measurements often have gaps, and outcomes seldom do. So if most columns have gaps and the last
// few have none, those are all outcomes, and without a header nothing says which is the label.
absl::Status CheckOneOutcome(const ScannedTable& table, std::span<const size_t> candidates) {
  const auto complete = [&table](size_t column) {
    return table.contents(column).filled() == table.row_count();
  };
  if (2 * std::ranges::count_if(candidates, complete) >= std::ssize(candidates)) {
    return absl::OkStatus();
  }
  std::vector<size_t> numbers;
  for (auto column = candidates.rbegin(); complete(*column); ++column) {
    if (CouldBeClasses(table, *column)) numbers.insert(numbers.begin(), *column + 1);
  }
  if (numbers.size() < 2) return absl::OkStatus();
  return Invalid(
      "the file has no header, and after columns with gaps it ends in several complete ones that "
      "could each be the label: {}. Name it with --label, such as --label {}",
      fmt::join(numbers, ", "), numbers.front());
}

// For a last column that does not say that it is the label, in a file where no other does.
absl::Status CheckLastIsLabel(const ScannedTable& table, std::span<const size_t> candidates) {
  constexpr size_t kRowsToJudge = 100;
  const size_t last = candidates.back();
  if (LooksMeasured(table, last)) {
    return Invalid(
        "the file seems to have no label: its last column, {}, holds measurements such as {}. Add "
        "a column of labels, or name it with --label",
        Quoted(table.name(last)), table.FirstTexts(last).front());
  }
  if (table.row_count() < kRowsToJudge || !table.contents(last).all_numbers()) {
    return absl::OkStatus();
  }
  const auto is_sparse = [&table](size_t column) {
    const ColumnContents& contents = table.contents(column);
    const size_t marked = contents.numbers - std::ranges::count(contents.values, 0);
    return contents.all_numbers() && marked * 4 < table.row_count();
  };
  if (std::ranges::all_of(candidates.last(2), is_sparse)) {
    return Invalid(
        "the file ends in several columns of flags or counts, and the last, {}, is mostly 0 or "
        "blank. Name "
        "the label with --label, or if the columns count defects, name them with --defect-counts",
        Quoted(table.name(last)));
  }
  if (!table.raw().has_header) return CheckOneOutcome(table, candidates);
  const size_t first = candidates.front();
  if (table.contents(first).numbers > 0) return absl::OkStatus();
  for (const size_t other : candidates.subspan(1, candidates.size() - 2)) {
    if (Determines(table, last, other) && Determines(table, other, last)) {
      return Invalid(
          "the last column, {}, only repeats {} in other numbers, so it may not be the label. "
          "Name the label with --label, such as --label {}",
          Quoted(table.name(last)), Quoted(table.name(other)), ShellWord(table.name(first)));
    }
  }
  return absl::OkStatus();
}

// Whether all rows of a common label, such as "ok", leave the column empty or say the same in it,
// while rows of other labels have other words.
bool DescribesDefects(const ScannedTable& table, size_t label, size_t column) {
  constexpr size_t kFewestAlike = 20;
  constexpr size_t kFewestOthers = 5;
  if (table.contents(column).numbers > 0) return false;
  std::map<std::string_view, std::map<std::string_view, size_t>> words_by_label;
  std::map<std::string_view, size_t> totals;
  for (size_t row = 0; row < table.row_count(); ++row) {
    if (table.Text(row, label).empty()) continue;
    ++words_by_label[table.Text(row, label)][table.Text(row, column)];
    ++totals[table.Text(row, column)];
  }
  const size_t labelled = table.contents(label).filled();
  return std::ranges::any_of(words_by_label, [&](const auto& entry) {
    const auto& [word, count] = *entry.second.begin();
    return entry.second.size() == 1 && count >= std::max(kFewestAlike, labelled / 3) &&
           labelled - totals[word] >= kFewestOthers;
  });
}

}  // namespace

absl::StatusOr<std::vector<size_t>> FindLabelColumns(const ScannedTable& table,
                                                     std::span<const size_t> candidates) {
  if (candidates.empty()) return Invalid("no column is left for the label; name it with --label");
  const size_t last = candidates.back();
  const std::string last_name = NormalizedName(table.name(last));
  if (last_name == "label") return std::vector{last};
  for (const size_t column : candidates) {
    if (NormalizedName(table.name(column)) != "label") continue;
    // Some programs put the name of the image or the sample under "label".
    if (IsLikelyLabel(table, last) &&
        table.CountDistinct(last, kMaxLabels) < table.CountDistinct(column, kMaxLabels + 1)) {
      return AskWhich(table, last, column);
    }
    return std::vector{column};
  }
  // A label that is all 0 so far must not be taken for the end of one-hot columns before it.
  if (candidates.size() == 1 || IsAnyOf(last_name, {"class", "target"}) ||
      (NamesLabel(last_name) && ShareOfOnes(table.contents(last)) == 0)) {
    return std::vector{last};
  }
  absl::StatusOr<std::vector<size_t>> one_hot = FindOneHot(table, candidates);
  if (!one_hot.ok() || !one_hot->empty()) return one_hot;
  FOREWARN_RETURN_IF_ERROR(CheckLastIsFilled(table, candidates));
  if (SaysLabel(table, last) && !LooksMeasured(table, last)) return std::vector{last};

  std::vector<size_t> likely;
  std::ranges::copy_if(candidates.first(candidates.size() - 1), std::back_inserter(likely),
                       [&](size_t column) { return IsLikelyLabel(table, column); });
  if (likely.empty()) {
    if (!SaysLabel(table, last)) FOREWARN_RETURN_IF_ERROR(CheckLastIsLabel(table, candidates));
    return std::vector{last};
  }
  if (CouldBeClasses(table, last) && !EndsInSeries(table, candidates)) likely.push_back(last);
  if (likely.size() > 1) return AskWhich(table, likely[0], likely[1]);
  return likely;
}

std::vector<size_t> FindLabelLeaks(const ScannedTable& table, std::span<const size_t> label,
                                   std::span<const size_t> candidates) {
  std::vector<size_t> after(std::ranges::upper_bound(candidates, label.back()), candidates.end());
  const size_t before = candidates.size() - after.size();
  const auto is_rare_flag = [&table](size_t column) {
    const double ones = ShareOfOnes(table.contents(column));
    return ones >= 0 && ones < 0.05;
  };
  if (before > 0 && std::ranges::all_of(after, is_rare_flag)) return after;
  // Where the label comes early, its features follow it.
  if (label.size() > 1 || after.size() > before) return {};
  std::erase_if(after, [&](size_t column) { return !DescribesDefects(table, label[0], column); });
  return after;
}

}  // namespace forewarn::files
