#include "client/files/infer/guessed_roles.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "client/files/infer/label_column.h"
#include "client/files/infer/metadata.h"
#include "client/files/parse/names.h"
#include "client/files/parse/text.h"
#include "common/status_macros.h"

namespace forewarn::files {
namespace {

constexpr const TextField& kPartField = kTextFields[1];
constexpr const TextField& kOperatorField = kTextFields[2];
constexpr const TextField& kLotField = kTextFields[3];

// Whether rows with the same value in `column` differ in their label about as often as any two
// rows.
bool SharesNoLabel(const ScannedTable& table, size_t column, size_t label) {
  constexpr double kFewestExpected = 30;
  absl::flat_hash_map<std::string_view, std::string_view> last_labels;
  std::map<std::string_view, double> counts;
  double labelled = 0;
  double pairs = 0;
  double differing = 0;
  for (size_t row = 0; row < table.row_count(); ++row) {
    const std::string_view text = table.Text(row, label);
    if (text.empty() || table.Text(row, column).empty()) continue;
    ++counts[text];
    ++labelled;
    const std::string_view last = std::exchange(last_labels[table.Text(row, column)], text);
    pairs += !last.empty();
    differing += !last.empty() && last != text;
  }
  double expected = pairs;
  for (const auto& [text, count] : counts)
    expected -= pairs * count * count / (labelled * labelled);
  return expected >= kFewestExpected && differing > 0.8 * expected;
}

// Whether many of the column's values come back, and hardly ever with the same operator.
bool RepeatsAcrossOperators(const ScannedTable& table, size_t column, size_t operator_column) {
  absl::flat_hash_set<std::pair<std::string_view, std::string_view>> pairs;
  for (size_t row = 0; row < table.row_count(); ++row) {
    if (!table.Text(row, column).empty())
      pairs.emplace(table.Text(row, column), table.Text(row, operator_column));
  }
  const size_t filled = table.contents(column).filled();
  const size_t repeats = filled - table.CountDistinct(column, filled);
  return repeats > 0 && (filled - pairs.size()) * 10 <= repeats;
}

class RoleGuesser {
 public:
  RoleGuesser(const ScannedTable& table, const ReadOptions& options, Roles& roles)
      : table_(table),
        first_file_(options.station_features.empty()),
        without_labels_(options.without_labels),
        roles_(roles) {
    names_.reserve(table.column_count());
    for (const Heading& heading : table.raw().headings)
      names_.push_back(NormalizedName(heading.name));
  }

  absl::Status Run() {
    std::optional<size_t> guessed_part;
    if (!table_.raw().exported) {
      AssignByName(kOperatorField,
                   {"operator", "inspector", "annotator", "labeller", "labeler", "rater",
                    "appraiser", "labelled by", "labeled by", "inspected by", "completed by",
                    "reviewer", "grader", "checked by"});
      AssignByName(kLotField, {"lot", "batch"});
      if (!roles_.part) guessed_part = AssignPartByName();
    }
    for (const size_t column : roles_.Unclaimed()) SetAsideIfMetadata(column);
    roles_.times.insert(roles_.times.end(), clocks_.begin(), clocks_.end());
    if (!table_.raw().exported) SetAsideByCompany();
    if (without_labels_) return absl::OkStatus();
    if (roles_.label.empty()) {
      FOREWARN_ASSIGN_OR_RETURN(roles_.label, FindLabelColumns(table_, roles_.Unclaimed()));
      roles_.label_is_guessed = true;
      for (const size_t column : roles_.label) roles_.uses[column].claim = "--label";
      for (const size_t column : spared_) {
        if (roles_.uses[column].claim.empty()) SetAsideIfMetadata(column);
      }
    }
    for (const size_t column : FindLabelLeaks(table_, roles_.label, roles_.Unclaimed())) {
      roles_.SetAside(column, "filled in with the label");
    }
    // A station's parts must not change with what its later files happen to show.
    if (first_file_) ReconsiderPart(guessed_part);
    return absl::OkStatus();
  }

 private:
  // The first of the words that names a column wins, alone or as in "lot no".
  void AssignByName(const TextField& field, std::initializer_list<std::string> words) {
    for (const std::string& word : words) {
      for (const size_t column : roles_.Unclaimed()) {
        const std::string_view name = names_[column];
        if (!(roles_.*field.column) && name.starts_with(word) &&
            IsAnyOf(name.substr(word.size()), {"", " id", " no", " number", " name"})) {
          roles_.Assign(field, column);
        }
      }
    }
  }

  std::optional<size_t> AssignPartByName() {
    for (const size_t column : roles_.Unclaimed()) {
      if (IsAnyOf(names_[column], {"part id", "serial", "serial no", "serial number"}) ||
          (names_[column] == "part" && HoldsSingleParts(column))) {
        roles_.Assign(kPartField, column);
        break;
      }
    }
    return roles_.part;
  }

  // With few values, "part" is the kind of part. A station would then have it as a feature.
  bool HoldsSingleParts(size_t column) const {
    const size_t distinct = table_.CountDistinct(column, SIZE_MAX);
    return !first_file_ || distinct * 2 > table_.row_count() ||
           IdentifiesRows(distinct, table_.row_count());
  }

  void ReconsiderPart(std::optional<size_t> guessed) {
    // Testers count parts anew on each site and in each lot.
    if (guessed && !roles_.operator_name && roles_.label.size() == 1 &&
        SharesNoLabel(table_, *guessed, roles_.label[0])) {
      roles_.part.reset();
      roles_.SetAside(*guessed, "numbers that unrelated parts share");
    }
    for (size_t column = 0; roles_.operator_name && !roles_.part && column < names_.size();
         ++column) {
      if (IsAnyOf(roles_.uses[column].set_aside, {kSerialNumbers, kFileNames, kUnexplained}) &&
          RepeatsAcrossOperators(table_, column, *roles_.operator_name)) {
        roles_.Assign(kPartField, column);
      }
    }
  }

  void SetAsideIfMetadata(size_t column) {
    const ColumnContents& contents = table_.contents(column);
    const bool unnamed = table_.raw().headings[column].unnamed && table_.raw().has_header;
    if (unnamed && contents.filled() == 0) return roles_.SetAside(column, kEmptyColumn);
    if (unnamed && column == 0) return roles_.SetAside(column, "row names");
    // Whoever labels a part writes these, so they leak the label.
    if (NamesRemarks(table_.name(column)) && !contents.all_numbers() && !table_.raw().exported) {
      return roles_.SetAside(column, "remarks");
    }
    const std::string_view found = DetectMetadata(table_, column);
    if (found.empty()) return;
    // In a short file the labels may all differ, as serial numbers do.
    const bool may_be_label =
        IsAnyOf(names_[column], {"label", "class", "target"}) ||
        (column + 1 == names_.size() && found != kTimestamps && !NamesCounter(table_.name(column)));
    if (roles_.label.empty() && may_be_label && found != kFileNames) {
      return spared_.push_back(column);
    }
    roles_.SetAside(column, found);
    if (found == kTimestamps) roles_.times.push_back(column);
    if (found == kRowNumbers &&
        (NamesTime(table_.name(column)) || IsClockReading(contents.values[0]))) {
      clocks_.push_back(column);
    }
  }

  size_t CountNamed(std::initializer_list<std::string_view> names) const {
    return std::ranges::count_if(names_,
                                 [names](const std::string& name) { return IsAnyOf(name, names); });
  }

  // Some names are a measurement's, unless other columns show what kind of file this is.
  void SetAsideByCompany() {
    const std::initializer_list<std::string_view> date_parts = {
        "year",        "quarter",      "month",       "week", "day",    "weekday",
        "day of week", "day of month", "day of year", "hour", "minute", "second"};
    const bool has_date = CountNamed(date_parts) >= 3;
    const bool from_tool =
        CountNamed({"annotator", "annotator id", "annotation id", "completed by"}) > 0;
    for (const size_t column : roles_.Unclaimed()) {
      if (has_date && IsAnyOf(names_[column], date_parts)) {
        roles_.SetAside(column, kTimestamps);
        roles_.times.push_back(column);
      } else if (from_tool &&
                 IsAnyOf(names_[column], {"lead time", "annotation time", "agreement",
                                          "ground truth", "was cancelled", "updated by"})) {
        roles_.SetAside(column, "from the labelling tool");
      }
    }
  }

  const ScannedTable& table_;
  const bool first_file_;
  const bool without_labels_;
  Roles& roles_;
  // Each column's NormalizedName.
  std::vector<std::string> names_;
  // Columns that look like metadata, but may turn out to be the label.
  std::vector<size_t> spared_;
  // Times that are counted in equal steps. They show the order, but give a sample no time.
  std::vector<size_t> clocks_;
};

}  // namespace

absl::Status GuessRoles(const ScannedTable& table, const ReadOptions& options, Roles& roles) {
  return RoleGuesser(table, options, roles).Run();
}

}  // namespace forewarn::files
