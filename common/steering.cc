#include "common/steering.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace forewarn {
namespace {

bool Steers(uint32_t c) {
  return c < 0x20 || (c >= 0x7f && c <= 0x9f) || c == 0x61c || c == 0x200e || c == 0x200f ||
         (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

}  // namespace

std::string EscapeSteering(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    // In UTF-8, the leading ones of a character's first byte count its bytes.
    const int ones = std::countl_one(static_cast<uint8_t>(text[0]));
    const std::string_view bytes = text.substr(0, std::max(1, ones));
    uint32_t c = static_cast<uint8_t>(bytes[0]) & (0x7f >> ones);
    for (const char byte : bytes.substr(1)) c = c << 6 | (byte & 0x3f);
    if (Steers(c)) {
      escaped += c < 0x80 ? fmt::format("\\x{:02x}", c) : fmt::format("\\u{:04x}", c);
    } else {
      escaped += bytes;
    }
    text.remove_prefix(bytes.size());
  }
  return escaped;
}

}  // namespace forewarn
