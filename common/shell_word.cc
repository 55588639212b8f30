#include "common/shell_word.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace forewarn {

std::string ShellWord(std::string_view text) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '-';
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  // No name or value is this long, and a message must stay short.
  constexpr size_t kLongest = 1000;
  if (text.size() > kLongest) return "...";
  return "'" + absl::StrReplaceAll(std::string(text), {{"'", R"('\'')"}}) + "'";
}

}  // namespace forewarn
