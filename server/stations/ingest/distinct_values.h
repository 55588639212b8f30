#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "forewarn/v1/ingest.pb.h"
#include "storage/stations.h"

namespace forewarn {

// Keeps a station's distinct labels and nominal values within their limits during one write.
class DistinctValues {
 public:
  // Counts new nominal values in `station`, which the caller saves.
  DistinctValues(Sql& sql, StationRow& station);

  // Counts a valid sample that is about to be stored, or rejects it and counts nothing.
  std::optional<v1::Rejection> Admit(const v1::Sample& sample);

  // Discounts a sample's label before it is replaced.
  void Release(const std::string& label) { --label_changes_[label]; }

  void Save();

 private:
  Sql& sql_;
  StationRow& station_;
  std::vector<std::string> labels_;
  absl::flat_hash_map<std::string, int> label_changes_;
  // For each index of the categories, values that are known to be stored.
  std::vector<absl::flat_hash_set<std::string>> known_values_;
};

}  // namespace forewarn
