#pragma once

#include <filesystem>
#include <mutex>
#include <stop_token>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "forewarn/v1/admin.pb.h"

namespace forewarn {

class Database;

// Makes copies of the running database for callers, one at a time. Thread-safe.
class Backups {
 public:
  // Removes the draft that a killed server may have left.
  explicit Backups(Database& database);

  // Passes a snapshot to `send` in chunks. It needs room for a copy beside the database.
  absl::Status Send(absl::FunctionRef<absl::Status(const v1::BackupResponse&)> send,
                    const std::stop_token& stop);

 private:
  void RemoveDraft();

  Database& database_;
  std::mutex mutex_;  // Guards the draft file.
  const std::filesystem::path draft_;
};

}  // namespace forewarn
