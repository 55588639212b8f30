#include "client/files/parse/source.h"

#include <endian.h>
#include <fcntl.h>
#include <iconv.h>
#include <re2/re2.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utf8cpp/utf8.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "client/files/parse/export_format.h"
#include "client/files/parse/text.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"

namespace forewarn {
namespace {

constexpr unsigned kChunkBytes = 1 << 16;
constexpr std::string_view kGzipStart = "\x1f\x8b";

absl::Status TooLarge() {
  return Invalid("the file holds more than {} GiB of text; split it", kMaxFileBytes >> 30);
}

// Growing in large steps saves copying, and memory that is never written to costs nothing.
absl::Status AppendChunk(std::string_view chunk, std::string& bytes) {
  const size_t size = bytes.size() + chunk.size();
  if (size > kMaxFileBytes) return TooLarge();
  if (size > bytes.capacity()) bytes.reserve(size > kMaxFileBytes / 16 ? kMaxFileBytes : 8 * size);
  bytes.append(chunk);
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadStoredBytes(const std::string& path) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return Invalid("cannot open the file: {}", std::strerror(errno));
  const absl::Cleanup release = [descriptor] { close(descriptor); };
  std::string bytes;
  if (struct stat about = {}; fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode)) {
    if (std::cmp_greater(about.st_size, kMaxFileBytes)) return TooLarge();
    bytes.reserve(about.st_size);
  }
  std::string chunk(kChunkBytes, '\0');
  while (const ssize_t count = read(descriptor, chunk.data(), kChunkBytes)) {
    if (count < 0) return Invalid("cannot read the file: {}", std::strerror(errno));
    FOREWARN_RETURN_IF_ERROR(AppendChunk({chunk.data(), static_cast<size_t>(count)}, bytes));
  }
  return bytes;
}

// A gzip file ends with the size of its text, modulo 4 GiB. One that is cut short ends with any
// number, so the size is trusted only where unpacking to find out would take long.
absl::Status CheckPackedSize(std::string_view packed) {
  constexpr size_t kQuicklyUnpacked = 16 << 20;
  if (packed.size() <= kQuicklyUnpacked) return absl::OkStatus();
  uint32_t stated = 0;
  std::memcpy(&stated, packed.data() + packed.size() - sizeof(stated), sizeof(stated));
  if (le32toh(stated) <= kMaxFileBytes) return absl::OkStatus();
  return Invalid("{}. Or it is cut short, which `gzip --test` would say",
                 std::string{TooLarge().message()});
}

// zlib's gzread would drop whatever follows the last stream without a word.
absl::StatusOr<std::string> Gunzip(std::string_view packed) {
  FOREWARN_RETURN_IF_ERROR(CheckPackedSize(packed));
  z_stream stream = {};
  constexpr int kGzipOnly = 16;
  inflateInit2(&stream, MAX_WBITS + kGzipOnly);
  const absl::Cleanup release = [&stream] { inflateEnd(&stream); };
  std::string bytes;
  std::string chunk(kChunkBytes, '\0');
  while (packed.starts_with(kGzipStart)) {
    inflateReset(&stream);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
    stream.avail_in = packed.size();
    for (int result = Z_OK; result != Z_STREAM_END;) {
      stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
      stream.avail_out = kChunkBytes;
      result = inflate(&stream, Z_NO_FLUSH);
      if (result != Z_OK && result != Z_STREAM_END) {
        return Invalid("the gzip data is damaged or cut short; copy the file again");
      }
      FOREWARN_RETURN_IF_ERROR(AppendChunk({chunk.data(), kChunkBytes - stream.avail_out}, bytes));
    }
    packed.remove_prefix(packed.size() - stream.avail_in);
  }
  // Tapes and some transfers pad a file.
  if (packed.find_first_not_of(std::string_view("\0\r\n", 3)) == std::string_view::npos)
    return bytes;
  return Invalid(
      "{} bytes that are not gzip follow the gzip data, as if rows were appended to the packed "
      "file; `gzip -cdf` gives both parts as one text",
      fmt::group_digits(packed.size()));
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
  size_t input_left = bytes.size();
  for (bool flushed = false; !flushed;) {
    // Some encodings hold a letter back in case an accent follows. A null input releases it.
    flushed = input_left == 0;
    char* output = chunk.data();
    size_t output_left = chunk.size();
    const size_t result =
        iconv(converter, flushed ? nullptr : &input, &input_left, &output, &output_left);
    const bool invalid = result == static_cast<size_t>(-1) && errno != E2BIG;
    text.append(chunk.data(), output);
    if (invalid) return Invalid("line {} is not {}; check --encoding", LineAtEnd(text), encoding);
    if (text.size() > kMaxFileBytes) return TooLarge();
  }
  return text;
}

absl::Status CheckNoNul(std::string_view text) {
  const size_t nul = text.find('\0');
  // A station's texts may hold any character, and so may its export.
  if (nul == std::string_view::npos || IsExport(text)) return absl::OkStatus();
  return Invalid(
      "line {} has a NUL byte, which UTF-8 text has not. For \"Unicode text\", pass --encoding "
      "UTF-16",
      LineAtEnd(text.substr(0, nul)));
}

}  // namespace

absl::StatusOr<std::string> ReadBytes(const std::string& path) {
  absl::StatusOr<std::string> bytes = ReadStoredBytes(path);
  return bytes.ok() && bytes->starts_with(kGzipStart) ? Gunzip(*bytes) : std::move(bytes);
}

absl::Status CheckFormat(std::string_view bytes) {
  // Each pattern is for the first bytes.
  static constexpr std::pair<const char*, const char*> kFormats[] = {
      {R"((\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[{\[]))", "JSON; convert it to CSV"},
      {R"(PAR1\x15)", "Parquet; convert it to CSV"},
      {R"(\x93NUMPY)", "a binary NumPy array; write it with numpy.savetxt"},
      {R"(\xd0\xcf\x11\xe0)", "an .xls workbook, or one with a password; save it as plain .xlsx"},
      {R"(version https://git-lfs\.)",
       "a Git LFS pointer, not the data; `git lfs pull` fetches that"},
      {R"((?i)\s*<(!doctype|html|\?xml))",
       "HTML or XML, not a table; download or export the data as CSV"},
  };
  for (const auto& [pattern, description] : kFormats) {
    re2::StringPiece start(bytes.data(), std::min<size_t>(bytes.size(), kChunkBytes));
    if (RE2::Consume(&start, RE2(pattern, RE2::Latin1))) return Invalid("this is {}", description);
  }
  return absl::OkStatus();
}

absl::Status CheckUtf8(std::string_view text) {
  FOREWARN_RETURN_IF_ERROR(CheckNoNul(text));
  const auto invalid = utf8::find_invalid(text.begin(), text.end());
  if (invalid == text.end()) return absl::OkStatus();
  return Invalid(
      "line {} is not UTF-8; name the file's encoding, such as --encoding windows-1252 or "
      "--encoding macintosh",
      LineAtEnd({text.begin(), invalid}));
}

absl::StatusOr<std::string> ToText(std::string bytes, const ReadOptions& options) {
  std::string encoding = options.encoding;
  const std::string& earlier = options.station_mapping.encoding();
  if (encoding == "UTF-8" && !earlier.empty() && !CheckUtf8(bytes).ok()) encoding = earlier;
  if (encoding != "UTF-8") {
    FOREWARN_ASSIGN_OR_RETURN(bytes, Decode(std::move(bytes), encoding));
  }
  if (bytes.starts_with("\ufeff")) bytes.erase(0, 3);
  FOREWARN_RETURN_IF_ERROR(CheckUtf8(bytes));
  return bytes;
}

std::string DescribePath(const std::string& path) { return path == "-" ? "standard input" : path; }

std::filesystem::path BaseName(const std::string& path) {
  const std::filesystem::path name = std::filesystem::path(path).filename();
  return FoldCase(name.extension().string()) == ".gz" ? name.stem() : name;
}

}  // namespace forewarn
