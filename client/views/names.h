#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "forewarn/v1/station.pb.h"

// Finding and ordering stations by name as people do.
namespace forewarn::views {

// The text without case and accents, for searching. Empty if it is not UTF-8.
std::string Folded(std::string_view text);

// Ignores case and accents, and puts line2 before Line10.
std::vector<const v1::Station*> InNameOrder(const v1::ListStationsResponse& list);

}  // namespace forewarn::views
