#pragma once

#include <string>
#include <string_view>

// What a column's name suggests. Values have the last word.
namespace forewarn::files {

// The name's words in lower case, joined by spaces: "PartID" and "part_id" are both "part id".
std::string Words(std::string_view name);

bool NamesLabel(std::string_view name);

bool NamesRemarks(std::string_view name);

// Surely an identifier, such as "serial_no".
bool NamesIdentifier(std::string_view name);

// Perhaps a count of rows or of time, such as "index", and perhaps a measurement.
bool NamesCounter(std::string_view name);

}  // namespace forewarn::files
