#include "client/files/infer/feature_types.h"

#include <unordered_map>
#include <unordered_set>

#include "client/files/infer/labels.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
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
  const size_t words = contents.words.count;
  if (declared == DeclaredType::kNumeric || words == 0) return v1::FEATURE_TYPE_NUMERIC;
  if (words > 9 * contents.numbers) return v1::FEATURE_TYPE_NOMINAL;
  // Grades such as 2, 3, 4 and "more".
  constexpr size_t kMostGrades = 12;
  if (words < 5 || words * 10 < contents.numbers ||
      table.CountDistinct(column, kMostGrades + 1) > kMostGrades) {
    return v1::FEATURE_TYPE_NUMERIC;
  }
  notes.push_back(fmt::format("{} is nominal: it has a few numbers and words such as {}.",
                              Quoted(table.name(column)),
                              Quoted(table.Text(contents.words.first_row, column))));
  return v1::FEATURE_TYPE_NOMINAL;
}

absl::Status PrepareFeature(ScannedTable& table, size_t column, const v1::Feature& feature,
                            const ReadOptions& options, std::vector<std::string>& notes) {
  if (feature.type() == v1::FEATURE_TYPE_NOMINAL) {
    NoteSimilarValues(table, column, notes);
    return absl::OkStatus();
  }
  const ColumnContents::Occurrences& words = table.contents(column).words;
  if (words.count == 0) return table.ResolveDecimalMark(column, notes);
  const std::string_view word = table.Text(words.first_row, column);
  return Invalid("{}: {} is not a number{}. Mend it, or pass --missing {} if it means no value{}",
                 table.Locate(words.first_row, column), Quoted(word),
                 words.count > 1 ? fmt::format(", nor are {} more cells", words.count - 1) : "",
                 ShellWord(word),
                 options.station_features.empty()
                     ? fmt::format(", or --nominal {} if the column holds categories",
                                   ShellWord(feature.name()))
                     : "");
}

}  // namespace forewarn::files
