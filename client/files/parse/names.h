#pragma once

#include <string>
#include <string_view>

// What a column's name suggests. These are hints, which its values can overrule.
namespace forewarn::files {

// The name's words in lower case, joined by spaces: "PartID" and "part_id" are both "part id".
std::string NormalizedName(std::string_view name);

// The name without the "# " that NumPy puts before a header.
std::string_view WithoutCommentMark(std::string_view name);

bool NamesLabel(std::string_view name);

bool NamesRemarks(std::string_view name);

// Whether the name is that of a row of limits or units, such as "USL".
bool NamesLimit(std::string_view name);

// Whether the name is surely that of an identifier, such as "serial_no".
bool NamesIdentifier(std::string_view name);

// Whether the name may be that of a time. It may also be a duration's.
bool NamesTime(std::string_view name);

// Whether the name may be that of a count of rows or of time, such as "index". It may also be a
// measurement's.
bool NamesCounter(std::string_view name);

}  // namespace forewarn::files
