#include "client/cli/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "client/cli/output.h"
#include "client/cli/results.pb.h"
#include "common/file.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

std::atomic<const char*> unfinished_path = nullptr;

void RemoveUnfinishedAndEnd(int signal) {
  if (const char* path = unfinished_path) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void RemoveOnInterruption(const std::string& path) {
  unfinished_path = path.c_str();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // What nohup has switched off stays off.
    if (std::signal(signal, RemoveUnfinishedAndEnd) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace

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
    RemoveOnInterruption(output->temporary_path_);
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
  if (file_ != nullptr && file_ != stdout) std::fclose(file_);
  if (file_ != nullptr && !temporary_path_.empty()) unlink(temporary_path_.c_str());
  unfinished_path = nullptr;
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

absl::Status OutputFile::Finish(std::string_view last_bytes) {
  if (!last_bytes.empty()) FOREWARN_RETURN_IF_ERROR(Write(last_bytes));
  if (std::fflush(file_) != 0) return Failure();
  if (temporary_path_.empty()) return absl::OkStatus();
  if (fsync(fileno(file_)) != 0 || std::rename(temporary_path_.c_str(), path_.c_str()) != 0) {
    return Failure();
  }
  unfinished_path = nullptr;
  temporary_path_.clear();
  // A drop folder cannot be opened, and some shares cannot be synced, but the file is whole.
  SyncDirectoryOf(path_).IgnoreError();
  return absl::OkStatus();
}

void OutputFile::Announce(const Context& context, std::string_view content) const {
  if (path_.empty()) return;
  Tell(fmt::format("Wrote {} to {}.", content, path_));
  WrittenFile written;
  written.set_path(views::Printable(path_));
  written.set_bytes(size_);
  PrintResult(context, written, "");
}

absl::Status WriteWithFolders(const std::filesystem::path& path, std::string_view bytes) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  FOREWARN_ASSIGN_OR_RETURN(const auto file, OutputFile::Open(path));
  return file->Finish(bytes);
}

}  // namespace forewarn::cli
