#include "client/cli/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <google/protobuf/util/json_util.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "client/cli/results.pb.h"

namespace forewarn::cli {

const report::Terminal& StandardOutput() {
  static const report::Terminal terminal = report::Terminal::Of(STDOUT_FILENO);
  return terminal;
}

const report::Terminal& StandardError() {
  static const report::Terminal terminal = report::Terminal::Of(STDERR_FILENO);
  return terminal;
}

void Print(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

void PrintJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = StandardOutput().interactive;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  // It fails only on a time out of range, which the server never stores.
  if (!google::protobuf::util::MessageToJsonString(message, &json, options).ok()) std::abort();
  Print(json.ends_with('\n') ? json : json + '\n');
}

void PrintResult(const Arguments& arguments, const google::protobuf::Message& message,
                 std::string_view text) {
  arguments.json ? PrintJson(message) : Print(text);
}

void Tell(std::string_view text, int indent) {
  std::fputs(StandardError().Paragraph(text, indent).c_str(), stderr);
}

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Open(const std::string& path,
                                                             Readers readers) {
  std::unique_ptr<OutputFile> output(new OutputFile);
  if (path.empty() || path == "-") {
    output->file_ = stdout;
    return output;
  }
  output->path_ = path;
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::symlink_status(path, ignored);
  // Renaming would replace a device, a pipe or a link instead of writing to it.
  if (!std::filesystem::exists(status) || std::filesystem::is_regular_file(status)) {
    output->temporary_path_ = fmt::format("{}.{}.part", path, getpid());
  }
  const bool direct = output->temporary_path_.empty();
  // A file that is replaced gains no readers.
  const mode_t kept =
      std::filesystem::exists(status) ? static_cast<mode_t>(status.permissions()) : 0666;
  const int descriptor = open(direct ? path.c_str() : output->temporary_path_.c_str(),
                              O_WRONLY | O_CREAT | O_CLOEXEC | (direct ? O_TRUNC : O_EXCL),
                              readers == Readers::kOwner ? 0600 : kept);
  if (descriptor < 0) return output->Failure();
  output->file_ = fdopen(descriptor, "wb");
  return output;
}

OutputFile::~OutputFile() {
  if (file_ == nullptr || file_ == stdout) return;
  std::fclose(file_);
  if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
}

absl::Status OutputFile::Failure() const {
  return absl::FailedPreconditionError(fmt::format(
      "cannot write {}: {}", path_.empty() ? "standard output" : path_, std::strerror(errno)));
}

absl::Status OutputFile::Write(std::string_view bytes) {
  size_ += bytes.size();
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size();
  return written ? absl::OkStatus() : Failure();
}

absl::Status OutputFile::Finish() {
  if (std::fflush(file_) != 0) return Failure();
  if (temporary_path_.empty()) return absl::OkStatus();
  if (fsync(fileno(file_)) != 0 || std::rename(temporary_path_.c_str(), path_.c_str()) != 0) {
    return Failure();
  }
  temporary_path_.clear();
  // The new name is durable only once its directory is.
  const int directory = open(std::filesystem::absolute(path_).parent_path().c_str(), O_RDONLY);
  if (directory >= 0) {
    fsync(directory);
    close(directory);
  }
  return absl::OkStatus();
}

void OutputFile::Announce(const Arguments& arguments, std::string_view content) const {
  if (path_.empty()) return;
  Tell(fmt::format("Wrote {} to {}.", content, path_));
  WrittenFile written;
  written.set_path(report::Printable(path_));
  written.set_bytes(size_);
  PrintResult(arguments, written, "");
}

}  // namespace forewarn::cli
