#include "storage/reader_pool.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "storage/sql.h"

namespace forewarn {

ReaderPool::ReaderPool(std::filesystem::path path, int capacity)
    : path_(std::move(path)), idle_(capacity) {}

ReaderPool::~ReaderPool() = default;

absl::Status ReaderPool::Use(absl::FunctionRef<absl::Status(Sql&)> use) {
  MutexLock lock(mutex_);
  returned_.wait(mutex_, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return !idle_.empty(); });
  std::unique_ptr<Sql> reader = std::move(idle_.back());
  idle_.pop_back();
  lock.Unlock();
  const absl::Cleanup give_back = [&] {
    const MutexLock returning(mutex_);
    idle_.push_back(std::move(reader));
    returned_.notify_one();
  };
  if (reader == nullptr) reader = std::make_unique<Sql>(path_, SQLite::OPEN_READONLY);
  return use(*reader);
}

}  // namespace forewarn
