#pragma once

#include <filesystem>
#include <functional>

#include "absl/status/status.h"
#include "server/forecast/calibrate.h"

namespace forewarn {

// The family of the simulated inspection sets.
inline constexpr char kSimulated[] = "simulated";

// Visits the data sets behind the shipped calibration one at a time, until a visit fails: first the
// real ones that the folder's INDEX.tsv lists by name and family, each in NAME.csv.gz, and then the
// anchors.
absl::Status ForEachDataSet(const std::filesystem::path& folder,
                            const std::function<absl::Status(const DataSet&, bool anchor)>& visit);

}  // namespace forewarn
