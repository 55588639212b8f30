#include "client/files/infer/feature_types.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "client/files/infer/labels.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "common/number_format.h"
#include "common/shell_word.h"
#include "proto/rules.h"

namespace forewarn::files {
namespace {

// Unlike labels, nominal values may be codes in which "a" and "A" differ, so they are kept apart.
void NoteSimilarValues(const ScannedTable& table, size_t column, std::vector<std::string>& notes) {
  if (table.raw().verbatim) return;
  std::unordered_set<std::string_view> seen;
  std::unordered_map<std::string, std::string_view> spellings;
  for (size_t row = 0; row < table.row_count(); ++row) {
    const std::string_view text = table.Text(row, column);
    if (!seen.insert(text).second) continue;
    const std::string_view first = spellings.try_emplace(LabelKey(text), text).first->second;
    if (Compose(first) == Compose(text)) continue;
    notes.push_back(
        fmt::format("{} ({}) counts as another value than {}; if it is not, write them alike.",
                    Quoted(text), table.Locate(row, column), Quoted(first)));
    return;
  }
}

}  // namespace

v1::FeatureType ChooseType(const ScannedTable& table, size_t column,
                           std::vector<std::string>& notes) {
  const DeclaredType declared = table.raw().headings[column].type;
  if (declared == DeclaredType::kNominal) return v1::FEATURE_TYPE_NOMINAL;
  const ColumnContents& contents = table.contents(column);
  const size_t plain = contents.numbers - contents.limits.count;
  const size_t others = contents.filled() - plain;
  if (declared == DeclaredType::kNumeric || others == 0) return v1::FEATURE_TYPE_NUMERIC;
  if (plain == 0 || (contents.words.count > 9 * contents.numbers && contents.unit.empty()))
    return v1::FEATURE_TYPE_NOMINAL;
  if (others < 5 || others * 10 < plain ||
      table.CountDistinct(column, kMostGrades + 1) > kMostGrades) {
    return v1::FEATURE_TYPE_NUMERIC;
  }
  const size_t row = (contents.words.count > 0 ? contents.words : contents.limits).first_row;
  notes.push_back(fmt::format("{} is nominal: it has a few numbers and words such as {}.",
                              Quoted(table.name(column)), Quoted(table.Text(row, column))));
  return v1::FEATURE_TYPE_NOMINAL;
}

bool HoldsLists(const ScannedTable& table, size_t column) {
  if (table.contents(column).words.count <= table.contents(column).numbers ||
      table.raw().headings[column].type != DeclaredType::kNone)
    return false;
  const std::vector<std::string_view> texts = table.FirstTexts(column);
  const auto is_list = [](std::string_view text) { return ReadNumberList(text).has_value(); };
  if (2 * std::ranges::count_if(texts, is_list) <= std::ssize(texts)) return false;
  // A few pairs that keep coming back are categories, such as ranges.
  const size_t distinct = table.CountDistinct(column, kMostGrades + 1);
  return distinct > kMostGrades || distinct == table.contents(column).filled();
}

absl::Status PrepareFeature(ScannedTable& table, size_t column, const v1::Feature& feature,
                            const ReadOptions& options, std::vector<std::string>& notes) {
  if (feature.type() == v1::FEATURE_TYPE_NOMINAL) {
    NoteSimilarValues(table, column, notes);
    return absl::OkStatus();
  }
  const ColumnContents& contents = table.contents(column);
  if (const size_t row = contents.limits.first_row; contents.limits.count > 0) {
    notes.push_back(fmt::format("Read {} at the limit, such as {} ({}).",
                                Counted(contents.limits.count, "value"),
                                Quoted(table.Text(row, column)), table.Locate(row, column)));
  }
  const ColumnContents::Occurrences& words = contents.words;
  if (words.count == 0) return table.ResolveDecimalMark(column, notes);
  const std::string_view word = table.Text(words.first_row, column);
  if (!contents.unit.suffix.empty() && IsQuantity(word)) {
    return Invalid(
        "{}: the column mixes units, and {} cannot be converted to {}. Write them alike, or pass "
        "--ignore {}",
        table.Locate(words.first_row, column), Quoted(word), Quoted(contents.unit.suffix),
        ShellWord(feature.name()));
  }
  return Invalid(
      "{}: {} is not a number{}. Mend it, or pass --missing {} if it means no value{}",
      table.Locate(words.first_row, column), Quoted(word),
      words.count > 1 ? fmt::format(", like {}", Counted(words.count - 1, "more cell")) : "",
      ShellWord(word),
      options.station_features.empty()
          ? fmt::format(", or --nominal {} if the column holds categories",
                        ShellWord(feature.name()))
          : "");
}

}  // namespace forewarn::files
