#include "client/files/text.h"

#include <iconv.h>
#include <unistd.h>
#include <utf8cpp/utf8.h>
#include <utf8proc.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "proto/invalid.h"
#include "proto/limits.h"
#include "proto/rules.h"

namespace forewarn {
namespace {

constexpr unsigned kChunkBytes = 1 << 16;

absl::Status TooLarge() {
  return Invalid("the file holds more than {} GiB of text; split it", kMaxFileBytes >> 30);
}

// zlib passes bytes that are not gzip straight through.
absl::StatusOr<std::string> ReadBytes(const std::string& path) {
  gzFile file = path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb");
  if (file == nullptr) return Invalid("cannot open the file: {}", std::strerror(errno));
  const absl::Cleanup close = [file] { gzclose(file); };
  std::string bytes;
  // A plain file's size is known, which saves growing the buffer and reading one that is too large.
  std::error_code unknown;
  if (const uintmax_t size = std::filesystem::file_size(path, unknown); !unknown) {
    if (size > kMaxFileBytes) return TooLarge();
    bytes.reserve(size);
  }
  std::string chunk(kChunkBytes, '\0');
  for (int count = 0; (count = gzread(file, chunk.data(), kChunkBytes)) > 0;) {
    if (bytes.size() + count > kMaxFileBytes) return TooLarge();
    bytes.append(chunk, 0, count);
  }
  int error = Z_OK;
  gzerror(file, &error);
  if (error == Z_ERRNO) return Invalid("cannot read the file: {}", std::strerror(errno));
  if (error != Z_OK) return Invalid("the gzip data is damaged or cut short; copy the file again");
  return bytes;
}

int LineAtEnd(std::string_view text) {
  LineReader lines(text);
  while (!lines.done()) lines.Next();
  return lines.number() + (text.empty() || text.ends_with('\n') || text.ends_with('\r') ? 1 : 0);
}

absl::StatusOr<std::string> Decode(std::string bytes, const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    return Invalid("--encoding {} is unknown; `iconv --list` has the names", Quoted(encoding));
  }
  const absl::Cleanup close = [converter] { iconv_close(converter); };
  std::string text;
  std::string chunk(kChunkBytes, '\0');
  char* input = bytes.data();
  for (size_t input_left = bytes.size(); input_left > 0;) {
    char* output = chunk.data();
    size_t output_left = chunk.size();
    const size_t result = iconv(converter, &input, &input_left, &output, &output_left);
    const bool invalid = result == static_cast<size_t>(-1) && errno != E2BIG;
    text.append(chunk.data(), output);
    if (invalid) return Invalid("line {} is not {}; check --encoding", LineAtEnd(text), encoding);
    if (text.size() > kMaxFileBytes) return TooLarge();
  }
  return text;
}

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

absl::StatusOr<std::string> ReadText(const std::string& path, const std::string& encoding) {
  absl::StatusOr<std::string> bytes = ReadBytes(path);
  if (!bytes.ok() || encoding == "UTF-8") return bytes;
  return Decode(*std::move(bytes), encoding);
}

absl::Status CheckUtf8(std::string_view text) {
  if (text.size() > kMaxFileBytes) return TooLarge();
  if (text.find('\0') != std::string_view::npos) {
    return Invalid(
        "the file is not UTF-8 text. Save a workbook as CSV; for \"Unicode text\", pass "
        "--encoding UTF-16");
  }
  const auto invalid = utf8::find_invalid(text.begin(), text.end());
  if (invalid == text.end()) return absl::OkStatus();
  return Invalid(
      "line {} is not UTF-8; name the file's encoding, such as --encoding windows-1252 or "
      "--encoding macintosh",
      LineAtEnd({text.begin(), invalid}));
}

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

std::string ShellWord(std::string_view text) {
  const auto plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  // No name or value is this long, and a message must stay short.
  if (text.size() > kMaxTextBytes) return "...";
  return fmt::format("'{}'", absl::StrReplaceAll(std::string(text), {{"'", R"('\'')"}}));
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
