#pragma once

#include <cstddef>
#include <string_view>

#include "client/files/infer/profile.h"

namespace forewarn::files {

inline constexpr std::string_view kTimestamps = "timestamps";

// Columns that say which row it is, or when it was taken, would let a learner recognise samples
// instead of judging them. Returns what such a column holds, or nothing for a real feature.
std::string_view FindBookkeeping(const ProfiledSheet& table, size_t column);

// Whether so many distinct values name the rows. A few that keep coming back name machines or
// sites.
inline bool IdentifiesRows(size_t distinct, size_t rows) {
  return distinct == rows || (distinct > 20 && distinct * 20 > rows);
}

}  // namespace forewarn::files
