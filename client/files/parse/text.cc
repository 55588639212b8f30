#include "client/files/parse/text.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "proto/limits.h"

namespace forewarn {
namespace {

// ASCII, and bytes that are not UTF-8, stay as they are.
std::string Normalise(std::string_view text, int options) {
  if (std::ranges::all_of(text, absl::ascii_isascii)) return std::string(text);
  utf8proc_uint8_t* result = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                   &result, static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE));
  const absl::Cleanup release = [result] { std::free(result); };
  return size < 0 ? std::string(text) : std::string(result, result + size);
}

}  // namespace

std::string_view Trim(std::string_view text) {
  const auto plain = [](char c) { return c > ' ' && c < '\x7f'; };
  while (!text.empty() && !(plain(text.front()) && plain(text.back()))) {
    const size_t before = text.size();
    for (const std::string_view space :
         {" ", "\t", "\r", "\n", "\u00a0", "\u202f", "\u200b", "\u3000", "\ufeff"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
    if (text.size() == before) break;
  }
  return text;
}

std::string Compose(std::string_view text) { return Normalise(text, UTF8PROC_COMPOSE); }

std::string FoldCase(std::string_view text) {
  return absl::AsciiStrToLower(Normalise(
      Trim(text), UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE));
}

std::string_view LineReader::Next() {
  if (next_feed_ < position_) next_feed_ = text_.find('\n', position_);
  const size_t end = next_feed_ == std::string_view::npos ? text_.size() : next_feed_ + 1;
  std::string_view line = text_.substr(position_, end - position_);
  const size_t carriage_return = line.find('\r');
  if (carriage_return != std::string_view::npos && position_ + carriage_return + 1 != next_feed_) {
    line = line.substr(0, carriage_return + 1);
  }
  position_ += line.size();
  ++number_;
  return line;
}

}  // namespace forewarn
