// The data sets behind the shipped calibration.

#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/calibration/calibrate.h"

namespace forewarn {

// The family of the simulated inspection sets.
inline constexpr char kSimulated[] = "simulated";

// A line of data_sets.tsv.
struct ListedSet {
  std::string name;
  std::string family;
  bool in_time_order = false;
  // No design decision may rest on a sealed set.
  bool sealed = false;
};

std::vector<ListedSet> ListedSets();

// Reads NAME.csv.gz from the folder.
absl::StatusOr<DataSet> ReadListedSet(const std::filesystem::path& folder, const ListedSet& listed);

// The generated sets that anchor the fit.
std::vector<DataSet> GeneratedSets();

using Visit = std::function<absl::Status(const DataSet&)>;

// Visits the listed sets that are not sealed, one at a time until a visit fails.
absl::Status ForEachUnsealedSet(const std::filesystem::path& folder, const Visit& visit);

}  // namespace forewarn
