#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/infer/scanned_table.h"
#include "client/files/parse/export_format.h"

namespace forewarn::files {

// The claim on the column of one of the station's features.
inline constexpr std::string_view kStationClaim = "the station";
inline constexpr std::string_view kEmptyColumn = "empty";

struct ColumnUse {
  // What took the column, such as an option. Empty while it has no role.
  std::string claim;
  // Why it is not learned from, if it is neither a feature nor the label.
  std::string set_aside;
  // What an option says.
  v1::FeatureType type = v1::FEATURE_TYPE_UNSPECIFIED;
};

struct TextField;

// The column that each field of a sample comes from.
struct Roles {
  // Several for a one-hot label or for counts of defects.
  std::vector<size_t> label;
  bool counts_defects = false;
  // Neither an option, the station nor the file has named it.
  bool label_is_guessed = false;
  std::optional<size_t> id;
  std::optional<size_t> part;
  std::optional<size_t> operator_name;
  std::optional<size_t> lot;
  // The first gives the sample's time.
  std::vector<size_t> times;
  std::optional<size_t> origin;
  // One for each column.
  std::vector<ColumnUse> uses;

  // The columns that have no role so far.
  std::vector<size_t> Unclaimed() const;
  void SetAside(size_t column, std::string_view reason);
  void Assign(const TextField& field, size_t column);
};

// A role that a single column has, and the ways to give it.
struct TextField {
  v1::ColumnRole role;
  std::optional<size_t> Roles::*column;
  const char* option;
  std::string ReadOptions::*given;
  std::string_view exported;
  std::string_view description;
};

inline constexpr std::array<TextField, 4> kTextFields = {{
    {v1::COLUMN_ROLE_ID, &Roles::id, "--id", &ReadOptions::id, kExportedId, "the sample's ID"},
    {v1::COLUMN_ROLE_PART, &Roles::part, "--part", &ReadOptions::part, kExportedPart, "the part"},
    {v1::COLUMN_ROLE_OPERATOR, &Roles::operator_name, "--operator", &ReadOptions::operator_name,
     kExportedOperator, "the operator"},
    {v1::COLUMN_ROLE_LOT, &Roles::lot, "--lot", &ReadOptions::lot, kExportedLot, "the lot"},
}};

// Decides what each column is for, features aside: first by the options, then by the station and by
// what the file declares, and only then by names and values.
absl::StatusOr<Roles> AssignRoles(const ScannedTable& table, const ReadOptions& options);

}  // namespace forewarn::files
