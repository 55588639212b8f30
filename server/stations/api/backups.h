#pragma once

#include <filesystem>
#include <stop_token>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/mutex.h"
#include "forewarn/v1/admin.pb.h"

namespace forewarn {

class Database;

// Makes copies of the running database for callers, one at a time. Thread-safe.
class Backups {
 public:
  // A copy is first written to a draft file beside the database. This removes a draft that a killed
  // server may have left.
  explicit Backups(Database& database);

  // Passes a snapshot to `send` in chunks. It needs room for a copy beside the database.
  absl::Status Send(absl::FunctionRef<absl::Status(const v1::BackupResponse&)> send,
                    const std::stop_token& stop);

 private:
  void RemoveDraft() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Database& database_;
  // Held while the draft file is in use.
  Mutex mutex_;
  const std::filesystem::path draft_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forewarn
