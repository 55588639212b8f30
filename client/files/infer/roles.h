#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/data_file.h"
#include "client/files/infer/scanned_table.h"

namespace forewarn::files {

// The column that each field of a sample comes from.
struct Roles {
  // Several for a one-hot label.
  std::vector<size_t> label;
  std::optional<size_t> id;
  std::optional<size_t> part;
  std::optional<size_t> operator_name;
  std::optional<size_t> lot;
  std::optional<size_t> time;
  std::optional<size_t> origin;
  // One for each of the file's features.
  std::vector<size_t> features;
};

// Decides what each column is for, and records the features and what was set aside in `file`.
absl::StatusOr<Roles> AssignRoles(ScannedTable& table, const ReadOptions& options, DataFile& file);

}  // namespace forewarn::files
