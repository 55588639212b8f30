#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "client/files/infer/scanned_table.h"

namespace forewarn::files {

inline constexpr std::string_view kTimestamps = "timestamps";
inline constexpr std::string_view kRowNumbers = "row numbers";
inline constexpr std::string_view kSerialNumbers = "serial numbers";
inline constexpr std::string_view kFileNames = "file names";
// Values that seldom repeat, under a name that does not explain them. They may yet be measurements.
inline constexpr std::string_view kUnexplained = "serial numbers or remarks";

// A metadata column says which row it is or when it was taken, and would let a learner recognise
// samples instead of judging them. Returns what such a column holds, such as "row numbers", or
// nothing for a real feature.
std::string_view DetectMetadata(const ScannedTable& table, size_t column);

// Unix time in seconds or milliseconds, from 2001 to 2096, or a date written as 20240131.
bool IsClockReading(double value);

// Whether the column's times rise or fall through the rows, give or take some jitter.
bool FollowsTime(const ScannedTable& table, size_t column, std::span<const size_t> rows);

// Whether a column has enough distinct values to be an identifier. A few values that keep coming
// back are categories, such as machines or sites.
inline bool IdentifiesRows(size_t distinct, size_t rows) {
  return distinct == rows || (distinct > 20 && distinct * 20 > rows);
}

}  // namespace forewarn::files
