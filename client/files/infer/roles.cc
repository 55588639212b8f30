#include "client/files/infer/roles.h"

#include <algorithm>

#include "client/files/infer/column_finder.h"
#include "client/files/infer/feature_types.h"
#include "client/files/infer/label_column.h"
#include "client/files/infer/metadata.h"
#include "client/files/parse/export_format.h"
#include "client/files/parse/names.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn::files {
namespace {

bool NamesOperator(const std::string& name) { return IsAnyOf(name, {"operator", "operator id"}); }

bool NamesLot(const std::string& name) {
  return IsAnyOf(name, {"lot", "lot id", "lot no", "lot number"});
}

class RoleAssigner {
 public:
  RoleAssigner(ScannedTable& table, const ReadOptions& options, DataFile& file)
      : table_(table),
        options_(options),
        file_(file),
        finder_(table.raw().headings),
        uses_(table.column_count()) {}

  absl::StatusOr<Roles> Run() && {
    FOREWARN_RETURN_IF_ERROR(ApplyOptions());
    ClaimStationFeatures();
    for (const size_t column : Unclaimed()) SetAsideIfMetadata(column);
    FOREWARN_RETURN_IF_ERROR(FindLabel());
    for (const size_t column : FindLabelLeaks(table_, roles_.label, Unclaimed())) {
      SetAside(column, "filled in with the label");
    }
    FOREWARN_RETURN_IF_ERROR(ListFeatures());
    for (size_t column = 0; column < uses_.size(); ++column) {
      const std::string& reason = uses_[column].set_aside;
      if (!reason.empty()) file_.set_aside.push_back({table_.name(column), reason});
    }
    return std::move(roles_);
  }

 private:
  struct Use {
    // What took the column, such as an option. Empty while it has no role.
    std::string claim;
    // Why it is not learned from, if it is neither a feature nor the label.
    std::string set_aside;
    v1::FeatureType type = v1::FEATURE_TYPE_UNSPECIFIED;
  };

  std::vector<size_t> Unclaimed() const {
    std::vector<size_t> columns;
    for (size_t column = 0; column < uses_.size(); ++column) {
      if (uses_[column].claim.empty()) columns.push_back(column);
    }
    return columns;
  }

  void SetAside(size_t column, std::string_view reason) {
    uses_[column].claim = uses_[column].set_aside = reason;
  }

  absl::StatusOr<std::vector<size_t>> Claim(const std::string& option,
                                            std::span<const std::string> names) {
    absl::StatusOr<std::vector<size_t>> columns = finder_.FindAll(option, names);
    if (!columns.ok()) return columns;
    for (const size_t column : *columns) {
      const std::string& earlier = uses_[column].claim;
      // One serial number may well be both the sample's and the part's.
      if (!earlier.empty() && earlier != option && !(earlier == "--id" && option == "--part")) {
        return Invalid("column {} is given to both {} and {}", Quoted(table_.name(column)), earlier,
                       option);
      }
      uses_[column].claim = option;
    }
    return columns;
  }

  absl::Status ApplyOptions() {
    const struct {
      std::string option;
      const std::string& name;
      std::string_view exported;
      std::optional<size_t>& role;
      std::string_view reason;
    } fields[] = {
        {"--id", options_.id, kExportedId, roles_.id, "the sample's ID"},
        {"--part", options_.part, kExportedPart, roles_.part, "the part"},
        {"--operator", options_.operator_name, kExportedOperator, roles_.operator_name,
         "the operator"},
        {"--lot", options_.lot, kExportedLot, roles_.lot, "the lot"},
    };
    for (const auto& field : fields) {
      const std::string name(table_.raw().exported ? field.exported : field.name);
      if (name.empty()) continue;
      const absl::StatusOr<std::vector<size_t>> columns = Claim(field.option, {&name, 1});
      if (!columns.ok()) return columns.status();
      if (columns->size() != 1) return Invalid("{} takes a single column", field.option);
      field.role = columns->front();
      uses_[*field.role].set_aside = field.reason;
    }
    for (size_t column = 0; table_.raw().exported && column < uses_.size(); ++column) {
      if (table_.name(column) != kExportedOrigin) continue;
      roles_.origin = column;
      SetAside(column, "how the sample was chosen");
    }
    const auto label = Claim("--label", options_.label);
    const auto ignored = Claim("--ignore", options_.ignore);
    const auto numeric = Claim("--numeric", options_.numeric);
    const auto nominal = Claim("--nominal", options_.nominal);
    for (const auto* columns : {&label, &ignored, &numeric, &nominal}) {
      if (!columns->ok()) return columns->status();
    }
    roles_.label = *label;
    for (const size_t column : *ignored) uses_[column].set_aside = "ignored";
    for (const size_t column : *numeric) uses_[column].type = v1::FEATURE_TYPE_NUMERIC;
    for (const size_t column : *nominal) uses_[column].type = v1::FEATURE_TYPE_NOMINAL;
    return absl::OkStatus();
  }

  void ClaimStationFeatures() {
    for (const v1::Feature& feature : options_.station_features) {
      const std::optional<size_t> column = finder_.FindName(feature.name());
      if (!column || !uses_[*column].claim.empty()) continue;
      uses_[*column] = {.claim = "the station", .set_aside = "", .type = feature.type()};
    }
  }

  bool AnyColumn(bool (*names)(const std::string& name)) const {
    return std::ranges::any_of(
        Unclaimed(), [&](size_t column) { return names(NormalizedName(table_.name(column))); });
  }

  // Gives the column the role that its name suggests, unless another column has that role.
  bool TakeRoleByName(size_t column) {
    const std::string name = NormalizedName(table_.name(column));
    const auto take = [&](std::optional<size_t>& role, std::string_view reason) {
      if (role || table_.raw().exported) return false;
      role = column;
      SetAside(column, reason);
      return true;
    };
    if (NamesOperator(name) ||
        (IsAnyOf(name, {"inspector", "inspector id"}) && !AnyColumn(NamesOperator))) {
      return take(roles_.operator_name, "the operator");
    }
    if (NamesLot(name) || (IsAnyOf(name, {"batch", "batch id", "batch no", "batch number"}) &&
                           !AnyColumn(NamesLot))) {
      return take(roles_.lot, "the lot");
    }
    const bool names_part = IsAnyOf(name, {"part id", "serial", "serial no", "serial number"}) ||
                            (name == "part" && HoldsSingleParts(column));
    return names_part && take(roles_.part, "the part");
  }

  // With few values, "part" is the kind of part. A station would then have it as a feature.
  bool HoldsSingleParts(size_t column) const {
    const size_t distinct = table_.CountDistinct(column, SIZE_MAX);
    return !options_.station_features.empty() || distinct * 2 > table_.row_count() ||
           IdentifiesRows(distinct, table_.row_count());
  }

  void SetAsideIfMetadata(size_t column) {
    const ColumnContents& contents = table_.contents(column);
    const bool unnamed = table_.raw().headings[column].unnamed && table_.raw().has_header;
    if (unnamed && contents.filled() == 0) return SetAside(column, "empty");
    if (unnamed && column == 0) return SetAside(column, "row names");
    // Whoever labels a part writes these, so they leak the label.
    if (NamesRemarks(table_.name(column)) && !contents.all_numbers() && !table_.raw().exported) {
      return SetAside(column, "remarks");
    }
    if (TakeRoleByName(column)) return;
    if (roles_.label.empty() &&
        IsAnyOf(NormalizedName(table_.name(column)), {"label", "class", "target"})) {
      return;
    }
    const std::string_view found = DetectMetadata(table_, column);
    // In a short file the labels may all differ, as serial numbers do.
    const bool may_be_label = column + 1 == uses_.size() && roles_.label.empty() &&
                              found != kTimestamps && !NamesCounter(table_.name(column));
    if (found.empty() || may_be_label) return;
    SetAside(column, found);
    if (found == kTimestamps && !roles_.time) roles_.time = column;
  }

  absl::Status FindLabel() {
    if (roles_.label.empty()) {
      absl::StatusOr<std::vector<size_t>> found =
          FindLabelColumns(table_, Unclaimed(), file_.notes);
      if (!found.ok()) return found.status();
      roles_.label = *std::move(found);
    }
    for (const size_t column : roles_.label) uses_[column].claim = "--label";
    file_.label_column = table_.name(roles_.label.front());
    if (roles_.label.size() > 1) {
      file_.label_column += fmt::format(" to {} (one-hot)", table_.name(roles_.label.back()));
    }
    return absl::OkStatus();
  }

  absl::Status ListFeatures() {
    std::vector<size_t> columns;
    for (size_t column = 0; column < uses_.size(); ++column) {
      const Use& use = uses_[column];
      if (use.claim.empty() || use.type != v1::FEATURE_TYPE_UNSPECIFIED) columns.push_back(column);
    }
    if (!options_.station_features.empty()) return ListStationFeatures(columns);
    if (columns.empty()) {
      return Invalid(
          "no column is left to learn from. If one was taken for row numbers or serial numbers, "
          "name it with --numeric or --nominal");
    }
    for (const size_t column : columns) {
      v1::Feature feature;
      feature.set_name(table_.name(column));
      const v1::FeatureType given = uses_[column].type;
      feature.set_type(
          given != v1::FEATURE_TYPE_UNSPECIFIED ? given : ChooseType(table_, column, file_.notes));
      FOREWARN_RETURN_IF_ERROR(AddFeature(column, feature));
    }
    return absl::OkStatus();
  }

  absl::Status ListStationFeatures(std::span<const size_t> columns) {
    const std::vector<v1::Feature>& features = options_.station_features;
    const bool by_position = !table_.raw().has_header && columns.size() == features.size();
    for (const size_t column : columns) uses_[column].set_aside = "not a feature of the station";
    for (size_t i = 0; i < features.size(); ++i) {
      const std::optional<size_t> column =
          by_position ? columns[i] : finder_.FindName(features[i].name());
      if (!column || !std::ranges::binary_search(columns, *column)) {
        return Invalid(
            "the station has the feature {}, but the file has no such column to learn from. A "
            "station's features are fixed; send other features to a new station",
            Quoted(features[i].name()));
      }
      uses_[*column].set_aside.clear();
      FOREWARN_RETURN_IF_ERROR(AddFeature(*column, features[i]));
    }
    return absl::OkStatus();
  }

  absl::Status AddFeature(size_t column, const v1::Feature& feature) {
    roles_.features.push_back(column);
    file_.features.push_back(feature);
    return PrepareFeature(table_, column, feature, options_, file_.notes);
  }

  ScannedTable& table_;
  const ReadOptions& options_;
  DataFile& file_;
  ColumnFinder finder_;
  std::vector<Use> uses_;
  Roles roles_;
};

}  // namespace

absl::StatusOr<Roles> AssignRoles(ScannedTable& table, const ReadOptions& options, DataFile& file) {
  return RoleAssigner(table, options, file).Run();
}

}  // namespace forewarn::files
