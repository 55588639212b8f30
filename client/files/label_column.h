#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/profile.h"

namespace forewarn::files {

// The label's column, or its one-hot columns, when no option names them: the last of the
// candidates, unless the file shows that to be wrong. Fails where a person would have to ask.
absl::StatusOr<std::vector<size_t>> FindLabelColumns(const ProfiledSheet& table,
                                                     std::span<const size_t> candidates,
                                                     std::vector<std::string>& notes);

// The share of ones in a column of nothing but 0 and 1; otherwise -1.
double ShareOfOnes(const Profile& profile);

}  // namespace forewarn::files
