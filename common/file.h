#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace forewarn {

// Permissions for a new file, before the umask takes some away.
inline constexpr mode_t kOwnerOnly = 0600;
inline constexpr mode_t kAnyone = 0666;

// An open file or directory, with the locking and syncing that the standard streams lack. Failures
// name the path and the cause.
class File {
 public:
  // `flags` are those of open(2). A new file is private to its owner.
  static absl::StatusOr<File> Open(const std::filesystem::path& path, int flags);

  File() = default;
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept;
  ~File();

  // Keeps other lockers out until this is closed or the process dies. False if one came first.
  bool TryLock() const;

  // From here to the end. Unlike a stream, it tells a failed read from the end.
  absl::StatusOr<std::string> Read() const;

  absl::Status Write(std::string_view bytes) const;
  absl::Status Sync() const;

  // Makes the file so long, with all its blocks taken from the disk.
  absl::Status Allocate(uint64_t bytes) const;

 private:
  friend class AtomicFile;

  std::filesystem::path path_;
  int descriptor_ = -1;
};

// A file that is written under a temporary name and takes its own only once it is complete and on
// disk. Until then, a file of that name stays as it was. Failures name the final path.
class AtomicFile {
 public:
  static absl::StatusOr<std::unique_ptr<AtomicFile>> Create(const std::filesystem::path& path,
                                                            mode_t permissions);

  // Removes the file unless it was committed.
  ~AtomicFile();

  const std::filesystem::path& temporary_path() const { return temporary_path_; }

  absl::Status Write(std::string_view bytes) const { return file_.Write(bytes); }

  // Gives the file its name. SyncDirectoryOf then makes that name survive a power cut.
  absl::Status Commit();

 private:
  AtomicFile() = default;

  File file_;
  std::filesystem::path temporary_path_;
  bool committed_ = false;
};

// 0 if there is no such file.
uint64_t FileBytes(const std::filesystem::path& path);

absl::StatusOr<std::string> ReadWholeFile(const std::filesystem::path& path);

// After a crash the file is as it was before, or complete.
absl::Status WriteWholeFile(const std::filesystem::path& path, std::string_view bytes,
                            mode_t permissions = kOwnerOnly);

// Makes the creation, renaming or removal of this file durable.
absl::Status SyncDirectoryOf(const std::filesystem::path& path);

}  // namespace forewarn
