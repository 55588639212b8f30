#include "common/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <random>

#include "common/status_macros.h"

namespace forewarn {
namespace {

absl::Status Failure(const char* verb, const std::filesystem::path& path) {
  const int error = errno;
  return absl::ErrnoToStatus(error, std::string("cannot ") + verb + " " + path.string());
}

}  // namespace

absl::StatusOr<File> File::Open(const std::filesystem::path& path, int flags) {
  File file;
  file.path_ = path;
  file.descriptor_ = open(path.c_str(), flags | O_CLOEXEC, kOwnerOnly);
  if (file.descriptor_ < 0) return Failure("open", path);
  return file;
}

File& File::operator=(File&& other) noexcept {
  path_.swap(other.path_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool File::TryLock() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0; }

absl::StatusOr<std::string> File::Read() const {
  std::string bytes;
  std::array<char, 16384> buffer;
  while (const ssize_t count = read(descriptor_, buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) return Failure("read", path_);
    if (count > 0) bytes.append(buffer.data(), count);
  }
  return bytes;
}

absl::Status File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return Failure("write", path_);
    if (written > 0) bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status File::Sync() const {
  return fsync(descriptor_) == 0 ? absl::OkStatus() : Failure("sync", path_);
}

absl::Status File::Allocate(uint64_t bytes) const {
  errno = posix_fallocate(descriptor_, 0, static_cast<off_t>(bytes));
  return errno == 0 ? absl::OkStatus() : Failure("extend", path_);
}

absl::StatusOr<std::unique_ptr<AtomicFile>> AtomicFile::Create(const std::filesystem::path& path,
                                                               mode_t permissions) {
  std::unique_ptr<AtomicFile> atomic(new AtomicFile);
  // A process ID would not do: in a container it is the same after a crash has left a file behind.
  atomic->temporary_path_ = path.string() + "." + std::to_string(std::random_device()()) + ".part";
  atomic->file_.path_ = path;
  atomic->file_.descriptor_ =
      open(atomic->temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
  if (atomic->file_.descriptor_ < 0) return Failure("write", path);
  return atomic;
}

AtomicFile::~AtomicFile() {
  if (file_.descriptor_ >= 0 && !committed_) unlink(temporary_path_.c_str());
}

absl::Status AtomicFile::Commit() {
  FOREWARN_RETURN_IF_ERROR(file_.Sync());
  committed_ = rename(temporary_path_.c_str(), file_.path_.c_str()) == 0;
  return committed_ ? absl::OkStatus() : Failure("replace", file_.path_);
}

uint64_t FileBytes(const std::filesystem::path& path) {
  std::error_code absent;
  const uint64_t bytes = std::filesystem::file_size(path, absent);
  return absent ? 0 : bytes;
}

absl::StatusOr<std::string> ReadWholeFile(const std::filesystem::path& path) {
  FOREWARN_ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  return file.Read();
}

absl::Status WriteWholeFile(const std::filesystem::path& path, std::string_view bytes,
                            mode_t permissions) {
  FOREWARN_ASSIGN_OR_RETURN(const auto file, AtomicFile::Create(path, permissions));
  FOREWARN_RETURN_IF_ERROR(file->Write(bytes));
  FOREWARN_RETURN_IF_ERROR(file->Commit());
  return SyncDirectoryOf(path);
}

absl::Status SyncDirectoryOf(const std::filesystem::path& path) {
  FOREWARN_ASSIGN_OR_RETURN(const File directory,
                            File::Open(std::filesystem::absolute(path).parent_path(), O_RDONLY));
  return directory.Sync();
}

}  // namespace forewarn
