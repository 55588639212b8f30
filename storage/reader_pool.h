#pragma once

#include <condition_variable>
#include <filesystem>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/mutex.h"

namespace forewarn {

class Sql;

// Read-only connections to one file, which are opened when they are first needed. Thread-safe.
class ReaderPool {
 public:
  ReaderPool(std::filesystem::path path, int capacity);
  ~ReaderPool();

  // Waits while all connections are in use. SQLite's exceptions pass through.
  absl::Status Use(absl::FunctionRef<absl::Status(Sql&)> use);

 private:
  const std::filesystem::path path_;

  Mutex mutex_;
  std::condition_variable_any returned_;
  // The last is used next. Null stands for a connection that is not open yet.
  std::vector<std::unique_ptr<Sql>> idle_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forewarn
