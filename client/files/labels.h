#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/profile.h"

namespace forewarn::files {

// Each row's label, empty where it has none. Spellings of one label become the station's, or else
// the commonest. Fails if the columns cannot be a label.
absl::StatusOr<std::vector<std::string>> ReadLabels(const ProfiledSheet& table,
                                                    std::span<const size_t> columns,
                                                    std::span<const std::string> station_labels,
                                                    std::vector<std::string>& notes);

// Unlike labels, nominal values may be codes in which "a" and "A" differ, so they are kept apart.
// This adds a note if two values of the column would be one label.
void NoteSimilarValues(const ProfiledSheet& table, size_t column, std::vector<std::string>& notes);

}  // namespace forewarn::files
