#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/files/infer/profile.h"

namespace forewarn::files {

// Numeric wherever words are the exception, so that SettleFeature points them out.
v1::FeatureType ChooseType(const ProfiledSheet& table, size_t column,
                           std::vector<std::string>& notes);

// Makes a column's values ready to be those of the feature. Fails on one that does not fit.
absl::Status SettleFeature(ProfiledSheet& table, size_t column, const v1::Feature& feature,
                           const ReadOptions& options, std::vector<std::string>& notes);

}  // namespace forewarn::files
