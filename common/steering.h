#pragma once

#include <string>
#include <string_view>

namespace forewarn {

// The text with each character that could steer a terminal or reorder a line written as an escape:
// control characters and direction marks. The text must be valid UTF-8.
std::string EscapeSteering(std::string_view text);

}  // namespace forewarn
