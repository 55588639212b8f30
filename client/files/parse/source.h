#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

// From a path to its text. The path "-" is standard input.
namespace forewarn {

// The limit applies after decompression. It keeps a cell's offset within 32 bits.
inline constexpr size_t kMaxFileBytes = size_t{2} << 30;

// The file's text as UTF-8, decompressed if it is gzip.
absl::StatusOr<std::string> ReadText(const std::string& path, const std::string& encoding);

// Fails, naming the line, unless the text is UTF-8 with no NUL.
absl::Status CheckUtf8(std::string_view text);

// The path as a message gives it.
std::string DescribePath(const std::string& path);

// The file's name without its folders and without ".gz", so that compressing a file does not
// change the IDs that are derived from its name.
std::filesystem::path BaseName(const std::string& path);

}  // namespace forewarn
