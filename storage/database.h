#pragma once

#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/file.h"
#include "common/mutex.h"
#include "storage/disk_reserve.h"
#include "storage/reader_pool.h"

namespace forewarn {

class Sql;

// The SQLite file, with one connection that writes and several that read. Thread-safe.
//
// A full disk is RESOURCE_EXHAUSTED, other trouble with the disk UNAVAILABLE, and damage DATA_LOSS.
// The first two pass when the disk is well again.
class Database {
 public:
  using Transaction = const std::function<absl::Status(Sql&)>&;

  // Reads of one kind beyond this many wait their turn.
  static constexpr int kMaxReaders = 16;

  // The write-ahead log is seldom longer than this, unless a long read keeps it from being emptied.
  static constexpr uint64_t kUsualLogBytes = uint64_t{64} << 20;
  // Past this, writes are refused until that read ends, so that it cannot fill the disk.
  static constexpr uint64_t kMaxLogBytes = uint64_t{4} << 30;

  // Creates or upgrades the file; an empty path gives a database in memory. A file that is in use,
  // damaged, foreign or from a newer version is refused and left as it is.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::filesystem::path& path);
  ~Database();

  // Runs on one snapshot, and neither waits for writes nor delays them. Transactions do not nest.
  absl::Status Read(Transaction transaction);

  // The same for long reads and for threads of low priority. These have connections of their own,
  // so that Read never waits for them.
  absl::Status ReadInBackground(Transaction transaction);

  // Makes all its changes durable, or on failure none. Writers take turns in order of arrival.
  // `on_commit` runs before the next write begins.
  absl::Status Write(
      Transaction transaction, absl::FunctionRef<void()> on_commit = [] {});

  // The same for writes that must work when others are refused, such as a deletion. On a full disk
  // it draws on the space that Maintain set aside, and runs the transaction a second time.
  absl::Status WriteUrgently(
      Transaction transaction, absl::FunctionRef<void()> on_commit = [] {});

  // To be called every second or so. It sets disk space aside, and empties the log if that is
  // longer than usual. Gives the size that the log is left with.
  uint64_t Maintain(uint64_t usual_log_bytes = kUsualLogBytes,
                    uint64_t max_log_bytes = kMaxLogBytes);

  uint64_t LogBytes() const;

  // Writes a snapshot to a new or empty file, while writes go on.
  absl::Status CopyTo(const std::filesystem::path& target, const std::stop_token& stop = {});

  const std::filesystem::path& path() const { return path_; }

 private:
  Database(std::filesystem::path path, File lock, std::unique_ptr<Sql> writer);

  absl::Status Commit(Sql& sql, Transaction transaction, absl::FunctionRef<void()> on_commit);
  void FillReserve() const;
  absl::Status WithWriter(Transaction use);
  absl::Status WithReader(ReaderPool& readers, Transaction use);

  const std::filesystem::path path_;
  const File lock_;
  // The inodes of the file and its write-ahead log when they were opened, to notice a replacement.
  const std::pair<uint64_t, uint64_t> inodes_;
  // SQLite before 3.51.3 can corrupt a file that two connections write or checkpoint at once.
  const std::unique_ptr<Sql> writer_;
  // Only the thread that has the writer uses these two.
  const DiskReserve reserve_{path_.string() + "-reserve"};
  bool log_full_ = false;

  Mutex mutex_;
  std::condition_variable_any turn_changed_;
  // A ticket lock for `writer_`: each writer takes a number and waits until `turn_` reaches it.
  uint64_t next_ticket_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t turn_ ABSL_GUARDED_BY(mutex_) = 0;

  ReaderPool readers_{path_, kMaxReaders};
  ReaderPool background_readers_{path_, kMaxReaders};
};

}  // namespace forewarn
