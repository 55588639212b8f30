#include "client/files/infer/feature_list.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "client/files/infer/feature_types.h"
#include "common/invalid.h"
#include "common/shell_word.h"
#include "common/status_macros.h"
#include "proto/limits.h"
#include "proto/rules.h"

namespace forewarn::files {
namespace {

// A column of lists as one column of numbers for each element, by the name of its feature.
using ListElements = std::vector<std::pair<std::string, std::vector<double>>>;

absl::StatusOr<ListElements> SplitLists(const ScannedTable& table, size_t column) {
  ListElements elements;
  for (size_t row = 0; row < table.row_count(); ++row) {
    const std::string_view text = table.Text(row, column);
    if (text.empty() || text == "[]") continue;
    const std::optional<std::vector<double>> list = ReadNumberList(text);
    if (!list || (!elements.empty() && list->size() != elements.size())) {
      return Invalid(
          "{}: the column holds lists of {} numbers, but {} is not one. Make them alike, or pass "
          "--ignore {}",
          table.Locate(row, column), elements.size(), Quoted(text), ShellWord(table.name(column)));
    }
    if (list->size() > kMaxFeatures || list->size() * table.row_count() > kMaxCells) {
      return Invalid(
          "{}: lists of {} numbers make too many features; shorten them, or pass --ignore {}",
          table.Locate(row, column), list->size(), ShellWord(table.name(column)));
    }
    for (size_t i = 0; i < list->size(); ++i) {
      if (i == elements.size()) {
        elements.emplace_back(fmt::format("{}[{}]", table.name(column), i),
                              std::vector<double>(table.row_count(), NAN));
      }
      elements[i].second[row] = (*list)[i];
    }
  }
  return elements;
}

class FeatureLister {
 public:
  FeatureLister(ScannedTable& table, const ReadOptions& options, Roles& roles, DataFile& file)
      : table_(table),
        options_(options),
        roles_(roles),
        file_(file),
        finder_(table.raw().headings) {
    for (size_t column = 0; column < table.column_count(); ++column) {
      const ColumnUse& use = roles.uses[column];
      if (use.claim.empty() || use.claim == kStationClaim ||
          use.type != v1::FEATURE_TYPE_UNSPECIFIED)
        free_.insert(column);
    }
  }

  absl::StatusOr<std::vector<FeatureSource>> Run() && {
    FOREWARN_RETURN_IF_ERROR(MatchStationFeatures());
    for (const size_t column : free_) FOREWARN_RETURN_IF_ERROR(AddNewColumn(column));
    if (!sources_.empty()) return std::move(sources_);
    return Invalid(
        "no column is left to learn from. If the features are in another file, first join the two "
        "side by side, as `paste` does. If one was taken for row numbers or serial numbers, name "
        "it "
        "with --numeric or --nominal");
  }

 private:
  absl::Status MatchStationFeatures() {
    const std::vector<v1::Feature>& features = options_.station_features;
    const std::vector<size_t> columns(free_.begin(), free_.end());
    const bool by_position = !table_.raw().has_header && columns.size() == features.size();
    for (size_t i = 0; i < features.size(); ++i) {
      const v1::Feature& feature = features[i];
      const std::optional<size_t> column =
          by_position ? columns[i] : FindFeatureColumn(finder_, feature.name());
      if (!column || !std::ranges::binary_search(columns, *column)) {
        FOREWARN_RETURN_IF_ERROR(AddAbsent(feature));
      } else if (!by_position && !finder_.FindName(feature.name())) {
        FOREWARN_RETURN_IF_ERROR(AddElement(feature, *column));
      } else if (!BecomesNominal(feature, *column)) {
        free_.erase(*column);
        FOREWARN_RETURN_IF_ERROR(Add(feature, *column));
      }
    }
    for (const auto& [column, elements] : lists_) {
      if (std::ranges::all_of(elements, [](const auto& element) { return element.second.empty(); }))
        continue;
      return Invalid("column {} holds lists of {} numbers, and the station's are shorter",
                     Quoted(table_.name(column)), elements.size());
    }
    return absl::OkStatus();
  }

  // A column that has been empty so far takes its type from its first values. The server refuses
  // the change if the feature has had any.
  bool BecomesNominal(const v1::Feature& feature, size_t column) {
    ColumnUse& use = roles_.uses[column];
    const ColumnContents& contents = table_.contents(column);
    if (!options_.adds_features || !feature.late() || feature.type() != v1::FEATURE_TYPE_NUMERIC)
      return false;
    if (use.type == v1::FEATURE_TYPE_UNSPECIFIED && contents.words.count > contents.numbers &&
        contents.unit.empty()) {
      use.type = v1::FEATURE_TYPE_NOMINAL;
    }
    if (use.type != v1::FEATURE_TYPE_NOMINAL) return false;
    station_names_[column] = feature.name();
    return true;
  }

  absl::Status AddAbsent(const v1::Feature& feature) {
    const bool ignored = std::ranges::count(options_.station_ignored, feature.name()) > 0;
    if (!(options_.adds_features ? feature.late() : ignored)) {
      return Invalid(
          "the station has the feature {}, but the file has no such column to learn from. Add the "
          "column, empty if need be, or use a new station",
          Quoted(feature.name()));
    }
    file_.notes.push_back(
        fmt::format("The file has no values of the feature {}.", Quoted(feature.name())));
    file_.features.push_back(feature);
    sources_.emplace_back();
    return absl::OkStatus();
  }

  absl::Status AddElement(const v1::Feature& feature, size_t column) {
    if (!lists_.contains(column)) {
      FOREWARN_ASSIGN_OR_RETURN(lists_[column], SplitLists(table_, column));
    }
    free_.erase(column);
    ListElements& elements = lists_[column];
    const std::string name = table_.name(column) + feature.name().substr(feature.name().rfind('['));
    const auto element = std::ranges::find(elements, name, &ListElements::value_type::first);
    if (element == elements.end() || feature.type() != v1::FEATURE_TYPE_NUMERIC)
      return AddAbsent(feature);
    file_.features.push_back(feature);
    sources_.push_back({column, std::exchange(element->second, {})});
    return absl::OkStatus();
  }

  absl::Status Add(const v1::Feature& feature, size_t column) {
    file_.features.push_back(feature);
    sources_.push_back({column});
    return PrepareFeature(table_, column, feature, options_, file_.notes);
  }

  // Whether a column that the station does not know becomes a feature without an option.
  absl::StatusOr<bool> MayAdd(size_t column) const {
    const std::string word = ShellWord(table_.name(column));
    // With no mapping, nothing says whether earlier files left the column out on purpose.
    if (options_.station_mapping.columns().empty()) {
      file_.notes.push_back(
          fmt::format("To add {} to the station's features, pass --numeric {} or --nominal {}.",
                      Quoted(table_.name(column)), word, word));
      return false;
    }
    const std::vector<double>& values = table_.contents(column).values;
    const bool like_label =
        roles_.label.size() > 1 && 2 * std::ranges::count(values, 0) > std::ssize(values);
    if (table_.raw().has_header && !like_label) return true;
    return Invalid(
        "column {} is new to the station, and may be a label. Name the label with --label, or "
        "pass --numeric {} to learn from it or --ignore {} to leave it out",
        Quoted(table_.name(column)), word, word);
  }

  absl::Status AddNewColumn(size_t column) {
    ColumnUse& use = roles_.uses[column];
    const bool given = use.type != v1::FEATURE_TYPE_UNSPECIFIED;
    const bool late = !options_.station_features.empty();
    bool adds = !late || options_.adds_features;
    if (adds && late && !given) {
      FOREWARN_ASSIGN_OR_RETURN(adds, MayAdd(column));
    }
    if (!adds) {
      use.set_aside = "not a feature of the station";
      return absl::OkStatus();
    }
    const size_t first = file_.features.size();
    v1::Feature feature;
    feature.set_late(late);
    if (use.type != v1::FEATURE_TYPE_NOMINAL && HoldsLists(table_, column)) {
      FOREWARN_ASSIGN_OR_RETURN(ListElements elements, SplitLists(table_, column));
      file_.notes.push_back(fmt::format("{} holds lists, which give {} features.",
                                        Quoted(table_.name(column)), elements.size()));
      feature.set_type(v1::FEATURE_TYPE_NUMERIC);
      for (auto& [name, values] : elements) {
        file_.features.emplace_back(feature).set_name(name);
        sources_.push_back({column, std::move(values)});
      }
    } else {
      const bool untyped = !given && table_.contents(column).filled() == 0 &&
                           table_.raw().headings[column].type == DeclaredType::kNone;
      feature.set_name(station_names_.contains(column) ? station_names_[column]
                                                       : table_.name(column));
      feature.set_late(late || untyped);
      feature.set_type(given ? use.type : ChooseType(table_, column, file_.notes));
      FOREWARN_RETURN_IF_ERROR(Add(feature, column));
    }
    if (late) file_.added_feature_count += file_.features.size() - first;
    return absl::OkStatus();
  }

  ScannedTable& table_;
  const ReadOptions& options_;
  Roles& roles_;
  DataFile& file_;
  ColumnFinder finder_;
  // The columns that may be learned from and are no feature yet.
  std::set<size_t> free_;
  // For columns of the station's lists, the elements. Those that a feature has taken are empty.
  std::map<size_t, ListElements> lists_;
  // For columns whose feature changes its type, that feature's name.
  std::map<size_t, std::string> station_names_;
  std::vector<FeatureSource> sources_;
};

}  // namespace

std::optional<size_t> FindFeatureColumn(const ColumnFinder& finder, const std::string& name) {
  const std::optional<size_t> column = finder.FindName(name);
  const size_t bracket = name.rfind('[');
  const bool element = bracket != std::string::npos &&
                       name.find_first_not_of("0123456789", bracket + 1) == name.size() - 1 &&
                       name.ends_with(']');
  return column || !element ? column : finder.FindName(name.substr(0, bracket));
}

absl::StatusOr<std::vector<FeatureSource>> ListFeatures(ScannedTable& table,
                                                        const ReadOptions& options, Roles& roles,
                                                        DataFile& file) {
  return FeatureLister(table, options, roles, file).Run();
}

}  // namespace forewarn::files
