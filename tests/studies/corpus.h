#pragma once

#include <filesystem>
#include <functional>

#include "absl/status/status.h"
#include "server/calibration/calibrate.h"

namespace forewarn {

// The family of the simulated inspection sets.
inline constexpr char kSimulated[] = "simulated";

using Visit = std::function<absl::Status(const DataSet&, bool anchor)>;

// Visits the data sets that the folder's INDEX.tsv lists by name and family, each in NAME.csv.gz,
// one at a time until a visit fails.
absl::Status ForEachListedSet(const std::filesystem::path& folder, const Visit& visit);

// The same, and then the anchors: all that is behind the shipped calibration.
absl::Status ForEachDataSet(const std::filesystem::path& folder, const Visit& visit);

}  // namespace forewarn
