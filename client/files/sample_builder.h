#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "client/files/data_file.h"
#include "client/files/infer/feature_list.h"
#include "client/files/infer/roles.h"

namespace forewarn::files {

// Turns rows into a file's samples, waiting rows and rejections.
class SampleBuilder {
 public:
  // The file must have its features and its mapping. Derived IDs depend on `name`.
  SampleBuilder(const ScannedTable& table, const Roles& roles,
                std::span<const FeatureSource> sources, const std::string& name, DataFile& file);

  // An empty label makes a waiting row. Those must come last.
  absl::Status AddRow(size_t row, std::string label);

  // The rows that repeated an earlier row and its ID.
  int repeats() const { return repeats_; }

  // A hash of the name and of the first samples' values and labels. It is 0 if they are too few, or
  // too much alike, to know the file by.
  uint64_t HashFirstRows() const;

 private:
  // Returns why the row cannot be a sample, or nothing.
  std::string Fill(size_t row, v1::Sample& sample) const;
  std::string DeriveId(const v1::Sample& sample);
  v1::Sample WithoutLateValues(const v1::Sample& full) const;

  const ScannedTable& table_;
  const Roles& roles_;
  std::span<const FeatureSource> sources_;
  uint64_t seed_;
  DataFile& file_;
  int numeric_count_;
  bool has_late_values_;
  // How many rows so far had each hash of content.
  absl::flat_hash_map<uint64_t, int> occurrences_;
  // For each ID, its first line and the hash of its content.
  absl::flat_hash_map<std::string, std::pair<int, uint64_t>> ids_;
  int repeats_ = 0;
};

}  // namespace forewarn::files
