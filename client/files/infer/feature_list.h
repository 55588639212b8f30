#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/data_file.h"
#include "client/files/infer/column_finder.h"
#include "client/files/infer/roles.h"
#include "client/files/infer/scanned_table.h"

namespace forewarn::files {

// Where one feature's values are.
struct FeatureSource {
  // Unset for a late feature that the file lacks.
  std::optional<size_t> column;
  // If the feature is one element of a column of lists, its value in each row.
  std::vector<double> elements = {};
};

// The column of a feature with this name. That of "x[3]" may be "x", a column of lists.
std::optional<size_t> FindFeatureColumn(const ColumnFinder& finder, const std::string& name);

// Makes features of the columns that have no other use, or matches them with the station's. Records
// the features in `file`, and gives a source for each. Columns that are left over are set aside.
absl::StatusOr<std::vector<FeatureSource>> ListFeatures(ScannedTable& table,
                                                        const ReadOptions& options, Roles& roles,
                                                        DataFile& file);

}  // namespace forewarn::files
