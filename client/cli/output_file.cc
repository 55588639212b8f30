#include "client/cli/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "absl/strings/str_split.h"
#include "client/cli/output.h"
#include "client/cli/results.pb.h"
#include "common/file.h"
#include "common/invalid.h"
#include "common/status_macros.h"

namespace forewarn::cli {
namespace {

std::atomic<const char*> unfinished_path = nullptr;

void RemoveUnfinishedAndEnd(int signal) {
  if (const char* path = unfinished_path) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void RemoveOnInterruption(const std::filesystem::path& path) {
  unfinished_path = path.c_str();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that is being ignored, as under nohup, stays ignored.
    if (std::signal(signal, RemoveUnfinishedAndEnd) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Open(const std::string& path,
                                                             Readers readers) {
  std::unique_ptr<OutputFile> output(new OutputFile);
  if (path.empty() || path == "-") {
    output->stream_ = stdout;
    return output;
  }
  output->path_ = path;
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::symlink_status(path, ignored);
  const bool exists = std::filesystem::exists(status);
  // A file that is replaced gains no readers.
  mode_t permissions = exists ? static_cast<mode_t>(status.permissions()) : kAnyone;
  if (readers == Readers::kOwner) permissions = kOwnerOnly;
  if (!exists || std::filesystem::is_regular_file(status)) {
    FOREWARN_ASSIGN_OR_RETURN(output->file_, AtomicFile::Create(path, permissions));
    RemoveOnInterruption(output->file_->temporary_path());
    return output;
  }
  // Renaming would replace a device, a pipe or a link instead of writing to it.
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, permissions);
  if (descriptor < 0) return output->StreamFailure();
  output->stream_ = fdopen(descriptor, "wb");
  return output;
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr && stream_ != stdout) std::fclose(stream_);
  unfinished_path = nullptr;
}

absl::Status OutputFile::StreamFailure() const {
  return absl::FailedPreconditionError(fmt::format(
      "cannot write {}: {}", path_.empty() ? "standard output" : path_, std::strerror(errno)));
}

absl::Status OutputFile::Write(std::string_view bytes) {
  size_ += bytes.size();
  if (file_ != nullptr) return file_->Write(bytes);
  std::string printable;
  if (isatty(fileno(stream_)) == 1) {
    for (const absl::string_view line :
         absl::StrSplit(absl::string_view(bytes.data(), bytes.size()), '\n')) {
      printable.append(views::Printable({line.data(), line.size()})) += '\n';
    }
    printable.pop_back();
    bytes = printable;
  }
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), stream_) == bytes.size();
  return written ? absl::OkStatus() : StreamFailure();
}

absl::Status OutputFile::Finish(std::string_view last_bytes) {
  if (!last_bytes.empty()) FOREWARN_RETURN_IF_ERROR(Write(last_bytes));
  if (file_ == nullptr) return std::fflush(stream_) == 0 ? absl::OkStatus() : StreamFailure();
  FOREWARN_RETURN_IF_ERROR(file_->Commit());
  // A write-only folder cannot be opened, and some network drives cannot be synced, but the file is
  // whole all the same.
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

absl::Status CheckNotInput(std::string_view option, const std::string& output,
                           const std::string& input) {
  std::error_code ignored;
  if (!std::filesystem::equivalent(output, input, ignored)) return absl::OkStatus();
  return Invalid("{} would overwrite the samples; give the output a name of its own", option);
}

absl::Status WriteWithFolders(const std::filesystem::path& path, std::string_view bytes) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  FOREWARN_ASSIGN_OR_RETURN(const auto file, OutputFile::Open(path));
  return file->Finish(bytes);
}

}  // namespace forewarn::cli
