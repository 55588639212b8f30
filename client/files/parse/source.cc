#include "client/files/parse/source.h"

#include <endian.h>
#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utf8cpp/utf8.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn {
namespace {

constexpr unsigned kChunkBytes = 1 << 16;

absl::Status TooLarge() {
  return Invalid("the file holds more than {} GiB of text; split it", kMaxFileBytes >> 30);
}

// A gzip file ends with the size of its text, modulo 4 GiB. One that is cut short ends with any
// number, so the size is trusted only where unpacking to find out would take long.
absl::Status CheckPackedSize(int descriptor, off_t size) {
  constexpr off_t kQuicklyUnpacked = 16 << 20;
  uint32_t stated = 0;
  if (size <= kQuicklyUnpacked || pread(descriptor, &stated, 4, size - 4) != 4 ||
      le32toh(stated) <= kMaxFileBytes) {
    return absl::OkStatus();
  }
  return Invalid("{}. Or it is cut short, which `gzip --test` would say",
                 std::string{TooLarge().message()});
}

// zlib passes bytes that are not gzip straight through.
absl::StatusOr<std::string> ReadBytes(const std::string& path) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  gzFile file = gzdopen(descriptor, "rb");
  if (file == nullptr) return Invalid("cannot open the file: {}", std::strerror(errno));
  const absl::Cleanup close = [file] { gzclose(file); };
  gzbuffer(file, kChunkBytes / 2);
  std::string bytes;
  if (struct stat about = {}; fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode)) {
    if (std::cmp_greater(about.st_size, kMaxFileBytes)) return TooLarge();
    if (gzdirect(file) == 0) FOREWARN_RETURN_IF_ERROR(CheckPackedSize(descriptor, about.st_size));
    bytes.reserve(about.st_size);
  }
  std::string chunk(kChunkBytes, '\0');
  for (int count = 0; (count = gzread(file, chunk.data(), kChunkBytes)) > 0;) {
    const size_t size = bytes.size() + count;
    if (size > kMaxFileBytes) return TooLarge();
    // Growing in large steps saves copying, and memory that is never written to costs nothing.
    if (size > bytes.capacity())
      bytes.reserve(size > kMaxFileBytes / 16 ? kMaxFileBytes : 8 * size);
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

}  // namespace

absl::StatusOr<std::string> ReadText(const std::string& path, const std::string& encoding) {
  absl::StatusOr<std::string> bytes = ReadBytes(path);
  if (!bytes.ok() || encoding == "UTF-8") return bytes;
  return Decode(*std::move(bytes), encoding);
}

absl::Status CheckUtf8(std::string_view text) {
  if (const size_t nul = text.find('\0'); nul != std::string_view::npos) {
    return Invalid(
        "line {} has a NUL byte, which UTF-8 text has not. Save a workbook as CSV; for \"Unicode "
        "text\", pass --encoding UTF-16",
        LineAtEnd(text.substr(0, nul)));
  }
  const auto invalid = utf8::find_invalid(text.begin(), text.end());
  if (invalid == text.end()) return absl::OkStatus();
  return Invalid(
      "line {} is not UTF-8; name the file's encoding, such as --encoding windows-1252 or "
      "--encoding macintosh",
      LineAtEnd({text.begin(), invalid}));
}

std::string DescribePath(const std::string& path) { return path == "-" ? "standard input" : path; }

std::filesystem::path BaseName(const std::string& path) {
  const std::filesystem::path name = std::filesystem::path(path).filename();
  return FoldCase(name.extension().string()) == ".gz" ? name.stem() : name;
}

}  // namespace forewarn
