#pragma once

#include <string>
#include <string_view>

namespace forewarn {

// The text as one word of a shell command that a message suggests.
std::string ShellWord(std::string_view text);

}  // namespace forewarn
