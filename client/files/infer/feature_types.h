#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/files/infer/scanned_table.h"

namespace forewarn::files {

// A column with only a few words is numeric, so that PrepareFeature reports those as errors.
v1::FeatureType ChooseType(const ScannedTable& table, size_t column,
                           std::vector<std::string>& notes);

// Whether most of the column's first cells are lists of numbers, and it has more than a few
// different ones.
bool HoldsLists(const ScannedTable& table, size_t column);

// Makes a column's values ready to be those of the feature. Fails on one that does not fit.
absl::Status PrepareFeature(ScannedTable& table, size_t column, const v1::Feature& feature,
                            const ReadOptions& options, std::vector<std::string>& notes);

}  // namespace forewarn::files
