#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/files/parse/read_options.h"

// From a path to its bytes and its text. The path "-" is standard input.
namespace forewarn {

// The limit applies after decompression. It keeps a cell's offset within 32 bits.
inline constexpr size_t kMaxFileBytes = size_t{2} << 30;

// The file's content, decompressed if it is gzip.
absl::StatusOr<std::string> ReadBytes(const std::string& path);

// Fails, naming the format, if the bytes are a well-known kind of file that cannot be read.
absl::Status CheckFormat(std::string_view bytes);

// Fails, naming the line, unless the text is UTF-8. Only an export may have a NUL.
absl::Status CheckUtf8(std::string_view text);

// The bytes as UTF-8 with no byte-order mark. Fails, naming the line, if they are not text.
absl::StatusOr<std::string> ToText(std::string bytes, const ReadOptions& options);

// The path as a message gives it.
std::string DescribePath(const std::string& path);

// The file's name without its folders and without ".gz", so that compressing a file does not
// change the IDs that are derived from its name.
std::filesystem::path BaseName(const std::string& path);

}  // namespace forewarn
