#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace forewarn {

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

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

absl::StatusOr<std::string> ReadWholeFile(const std::filesystem::path& path);

// After a crash the file is as it was before, or complete.
absl::Status WriteWholeFile(const std::filesystem::path& path, std::string_view bytes);

// Makes the creation, renaming or removal of this file durable.
absl::Status SyncDirectoryOf(const std::filesystem::path& path);

}  // namespace forewarn
