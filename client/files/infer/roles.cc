#include "client/files/infer/roles.h"

#include <algorithm>
#include <span>
#include <utility>

#include "client/files/infer/column_finder.h"
#include "client/files/infer/feature_list.h"
#include "client/files/infer/guessed_roles.h"
#include "client/files/infer/metadata.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn::files {
namespace {

// Applies what has been said about the columns.
class RoleAssigner {
 public:
  RoleAssigner(const ScannedTable& table, const ReadOptions& options)
      : table_(table), options_(options), finder_(table.raw().headings) {
    roles_.uses.resize(table.column_count());
  }

  absl::StatusOr<Roles> Run() && {
    FOREWARN_RETURN_IF_ERROR(ApplyFieldOptions());
    FOREWARN_RETURN_IF_ERROR(ApplyColumnOptions());
    for (const v1::Feature& feature : options_.station_features) {
      const std::optional<size_t> column = FindFeatureColumn(finder_, feature.name());
      if (column && IsFree(*column)) roles_.uses[*column].claim = kStationClaim;
    }
    if (!table_.raw().exported) ApplyMapping();
    ApplyDeclarations();
    return std::move(roles_);
  }

 private:
  bool IsFree(size_t column) const { return roles_.uses[column].claim.empty(); }

  absl::StatusOr<std::vector<size_t>> Claim(const std::string& option,
                                            std::span<const std::string> names) {
    absl::StatusOr<std::vector<size_t>> columns = finder_.FindAll(option, names);
    if (!columns.ok()) return columns;
    for (const size_t column : *columns) {
      const std::string& earlier = roles_.uses[column].claim;
      // One serial number may well be both the sample's and the part's.
      if (!earlier.empty() && earlier != option && !(earlier == "--id" && option == "--part")) {
        return Invalid("column {} is given to both {} and {}", Quoted(table_.name(column)), earlier,
                       option);
      }
      roles_.uses[column].claim = option;
    }
    return columns;
  }

  absl::Status ApplyFieldOptions() {
    for (const TextField& field : kTextFields) {
      const std::string name(table_.raw().exported ? field.exported : options_.*field.given);
      if (name.empty()) continue;
      FOREWARN_ASSIGN_OR_RETURN(const std::vector<size_t> columns, Claim(field.option, {&name, 1}));
      if (columns.size() != 1) return Invalid("{} takes a single column", field.option);
      roles_.Assign(field, columns[0]);
    }
    for (size_t column = 0; table_.raw().exported && column < table_.column_count(); ++column) {
      if (table_.raw().headings[column].type != DeclaredType::kNone) continue;
      roles_.origin = column;
      roles_.SetAside(column, "how the sample was chosen");
    }
    return absl::OkStatus();
  }

  absl::Status ApplyColumnOptions() {
    roles_.counts_defects = !options_.defect_counts.empty();
    FOREWARN_ASSIGN_OR_RETURN(roles_.label, roles_.counts_defects
                                                ? Claim("--defect-counts", options_.defect_counts)
                                                : Claim("--label", options_.label));
    // No one-hot column holds more than 1.
    roles_.counts_defects |=
        roles_.label.size() > 1 && std::ranges::any_of(roles_.label, [this](size_t column) {
          return std::ranges::any_of(table_.contents(column).values,
                                     [](double value) { return value > 1; });
        });
    FOREWARN_ASSIGN_OR_RETURN(const auto ignored, Claim("--ignore", options_.ignore));
    FOREWARN_ASSIGN_OR_RETURN(const auto numeric, Claim("--numeric", options_.numeric));
    FOREWARN_ASSIGN_OR_RETURN(const auto nominal, Claim("--nominal", options_.nominal));
    for (const size_t column : ignored) roles_.uses[column].set_aside = "ignored";
    for (const size_t column : numeric) roles_.uses[column].type = v1::FEATURE_TYPE_NUMERIC;
    for (const size_t column : nominal) roles_.uses[column].type = v1::FEATURE_TYPE_NOMINAL;
    return absl::OkStatus();
  }

  // A label is taken over only with all its columns, since some of them would say something else.
  void ApplyMappedLabel() {
    std::vector<size_t> columns;
    bool counts = false;
    for (const v1::MappedColumn& mapped : options_.station_mapping.columns()) {
      if (mapped.role() != v1::COLUMN_ROLE_LABEL && mapped.role() != v1::COLUMN_ROLE_DEFECT_COUNT)
        continue;
      counts = mapped.role() == v1::COLUMN_ROLE_DEFECT_COUNT;
      const std::optional<size_t> column = finder_.FindName(mapped.name());
      if (!column || !IsFree(*column)) return;
      columns.push_back(*column);
    }
    for (const size_t column : columns) roles_.uses[column].claim = "--label";
    roles_.label = std::move(columns);
    roles_.counts_defects = counts;
  }

  void ApplyMapping() {
    if (roles_.label.empty()) ApplyMappedLabel();
    for (const v1::MappedColumn& mapped : options_.station_mapping.columns()) {
      const std::optional<size_t> column = finder_.FindName(mapped.name());
      if (!column ||
          (!IsFree(*column) && !(column == roles_.id && mapped.role() == v1::COLUMN_ROLE_PART)))
        continue;
      const auto* field = std::ranges::find(kTextFields, mapped.role(), &TextField::role);
      if (field != kTextFields.end() && !(roles_.*field->column)) {
        roles_.Assign(*field, *column);
      } else if (mapped.role() == v1::COLUMN_ROLE_TIME) {
        roles_.times.push_back(*column);
        roles_.SetAside(*column, kTimestamps);
      } else if (mapped.role() != v1::COLUMN_ROLE_LABEL || !roles_.label.empty()) {
        roles_.SetAside(*column, mapped.role() == v1::COLUMN_ROLE_DOUBTFUL ? kUnexplained
                                                                           : "as in earlier files");
      }
    }
  }

  void ApplyDeclarations() {
    for (const size_t column : roles_.Unclaimed()) {
      const DeclaredRole role = table_.raw().headings[column].role;
      if (role == DeclaredRole::kLabel && roles_.label.empty()) {
        roles_.label = {column};
        roles_.uses[column].claim = "--label";
      } else if (role != DeclaredRole::kNone) {
        roles_.SetAside(column, "as the file declares");
      }
    }
  }

  const ScannedTable& table_;
  const ReadOptions& options_;
  ColumnFinder finder_;
  Roles roles_;
};

}  // namespace

std::vector<size_t> Roles::Unclaimed() const {
  std::vector<size_t> columns;
  for (size_t column = 0; column < uses.size(); ++column) {
    if (uses[column].claim.empty()) columns.push_back(column);
  }
  return columns;
}

void Roles::SetAside(size_t column, std::string_view reason) {
  uses[column].claim = uses[column].set_aside = reason;
}

void Roles::Assign(const TextField& field, size_t column) {
  this->*field.column = column;
  uses[column] = {.claim = field.option, .set_aside = std::string(field.description)};
}

absl::StatusOr<Roles> AssignRoles(const ScannedTable& table, const ReadOptions& options) {
  FOREWARN_ASSIGN_OR_RETURN(Roles roles, RoleAssigner(table, options).Run());
  FOREWARN_RETURN_IF_ERROR(GuessRoles(table, options, roles));
  return roles;
}

}  // namespace forewarn::files
