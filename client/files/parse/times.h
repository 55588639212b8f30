#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/time/time.h"

// Dates and times in cells. One with no zone is taken as UTC.
namespace forewarn::files {

// Whether the cell is a date, a time of day or both, in any common spelling.
bool IsTimestamp(std::string_view cell);

// `format` is for absl::ParseTime.
std::optional<absl::Time> ReadTime(std::string_view cell, const char* format);

std::optional<absl::Time> ReadIsoTime(std::string_view cell);

// Reads any cell that IsTimestamp, to the second. 01/02/2024 has two readings, so the result is
// good for comparing a column's cells, but not for storing.
std::optional<absl::Time> ReadAnyTime(std::string_view cell, bool day_first);

// The format for absl::ParseTime that means the same as a pattern of Java's SimpleDateFormat, which
// ARFF files use. Empty if there is none.
std::string FormatOfJavaPattern(std::string_view pattern);

}  // namespace forewarn::files
