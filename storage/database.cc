#include "storage/database.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <fstream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "storage/schema.h"
#include "storage/sql.h"

namespace forewarn {
namespace {

absl::Status Damaged(absl::string_view how) {
  return absl::DataLossError(absl::StrCat("the database is damaged (", how, "); restore a backup"));
}

absl::Status ToStatus(const SQLite::Exception& error) {
  if (error.getErrorCode() == SQLITE_FULL || error.getExtendedErrorCode() == SQLITE_IOERR_SHMSIZE) {
    return absl::ResourceExhaustedError(
        "the server's disk is full, so nothing was stored; free some space, or delete a "
        "finished station, and try again");
  }
  switch (error.getErrorCode()) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return Damaged(error.what());
    case SQLITE_INTERRUPT:
      return absl::CancelledError("cancelled");
    case SQLITE_BUSY:
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
    case SQLITE_NOMEM:
    case SQLITE_READONLY:
      return absl::UnavailableError(absl::StrCat("the database cannot be used: ", error.what()));
    default:
      return absl::InternalError(absl::StrCat("SQLite: ", error.what()));
  }
}

absl::Status Catching(absl::FunctionRef<absl::Status()> work) {
  try {
    return work();
  } catch (const SQLite::Exception& error) {
    return ToStatus(error);
  } catch (const DataLoss& error) {
    return absl::DataLossError(error.what());
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("the server is out of memory");
  }
}

absl::Status Transact(Sql& sql, absl::string_view begin, Database::Transaction transaction) {
  const absl::Cleanup roll_back = [&] {
    // After some failures SQLite has rolled back by itself.
    if (sqlite3_get_autocommit(sql.connection().getHandle()) == 0) {
      sql.connection().tryExec("ROLLBACK");
    }
  };
  sql.Run(begin);
  FOREWARN_RETURN_IF_ERROR(transaction(sql));
  sql.Run("COMMIT");
  return absl::OkStatus();
}

// SQLite would replay the old file's log into a backup that was copied over it.
absl::Status CheckLogBelongs(const std::filesystem::path& path) {
  const std::string log = path.string() + "-wal";
  if (FileBytes(log) == 0) return absl::OkStatus();
  constexpr int kFormatOffset = 18;
  constexpr int kWalFormat = 2;
  if (std::ifstream(path, std::ios::binary).seekg(kFormatOffset).get() == kWalFormat) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(absl::StrCat(
      log, " is the log of another database; move it away if you have restored a backup"));
}

// 0 if there is no such file.
uint64_t InodeOf(const std::string& path) {
  struct stat file {};
  return stat(path.c_str(), &file) == 0 ? file.st_ino : 0;
}

std::pair<uint64_t, uint64_t> InodesOf(const std::filesystem::path& path) {
  if (path.empty()) return {};
  return {InodeOf(path), InodeOf(path.string() + "-wal")};
}

// Only reads, so that a file that is refused stays as it was.
absl::Status Inspect(const std::filesystem::path& path) {
  FOREWARN_RETURN_IF_ERROR(CheckLogBelongs(path));
  // A first start that died while turning on the log leaves a journal that only a writer can undo.
  const bool journal = std::filesystem::exists(path.string() + "-journal");
  Sql sql(path, journal ? SQLite::OPEN_READWRITE : SQLite::OPEN_READONLY);
  FOREWARN_RETURN_IF_ERROR(CheckSchema(sql));
  const std::string finding = sql.connection().execAndGet("PRAGMA quick_check(1)").getString();
  return finding == "ok" ? absl::OkStatus() : Damaged(finding.substr(finding.rfind('\n') + 1));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const std::filesystem::path& path) {
  // SQLite's memory statistics take a global lock, which a low-priority reader could hold against
  // the writer.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  File lock;
  std::filesystem::path file;
  if (!path.empty()) {
    FOREWARN_ASSIGN_OR_RETURN(lock, File::Open(path, O_RDWR | O_CREAT));
    if (!lock.TryLock()) {
      return absl::FailedPreconditionError(
          absl::StrCat(path.string(), " is in use by another server"));
    }
    file = std::filesystem::canonical(path);
  }
  std::unique_ptr<Sql> writer;
  const absl::Status status = Catching([&] {
    if (!file.empty()) FOREWARN_RETURN_IF_ERROR(Inspect(file));
    writer = std::make_unique<Sql>(file.empty() ? ":memory:" : file, SQLite::OPEN_READWRITE);
    writer->connection().exec(absl::StrCat(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -32768;"
        "PRAGMA journal_size_limit = ",
        kUsualLogBytes));
    // A killed server may have left commits that were never synced. They must be on disk before a
    // sample among them is acked as a duplicate. On a full disk only the sync succeeds.
    writer->connection().tryExec("PRAGMA wal_checkpoint");
    return Transact(*writer, "BEGIN IMMEDIATE", [](Sql& sql) {
      UpgradeSchema(sql);
      return absl::OkStatus();
    });
  });
  if (!status.ok()) {
    return absl::Status(status.code(), absl::StrCat(path.string(), ": ", status.message()));
  }
  return std::unique_ptr<Database>(new Database(file, std::move(lock), std::move(writer)));
}

Database::Database(std::filesystem::path path, File lock, std::unique_ptr<Sql> writer)
    : path_(std::move(path)),
      lock_(std::move(lock)),
      inodes_(InodesOf(path_)),
      writer_(std::move(writer)) {}

Database::~Database() = default;

absl::Status Database::Read(Transaction transaction) {
  return WithReader(readers_, [&](Sql& sql) { return Transact(sql, "BEGIN", transaction); });
}

absl::Status Database::ReadInBackground(Transaction transaction) {
  return WithReader(background_readers_,
                    [&](Sql& sql) { return Transact(sql, "BEGIN", transaction); });
}

absl::Status Database::Write(Transaction transaction, absl::FunctionRef<void()> on_commit) {
  return WithWriter([&](Sql& sql) {
    if (!log_full_) return Commit(sql, transaction, on_commit);
    return absl::ResourceExhaustedError(
        "the database's -wal file has reached its limit, so nothing was stored; end the program "
        "that has kept a read of the database open, and try again");
  });
}

absl::Status Database::WriteUrgently(Transaction transaction, absl::FunctionRef<void()> on_commit) {
  return WithWriter([&](Sql& sql) {
    const auto attempt = [&] {
      return Catching([&] { return Commit(sql, transaction, on_commit); });
    };
    absl::Status status = attempt();
    if (!absl::IsResourceExhausted(status) || path_.empty()) return status;
    reserve_.Release();
    sql.TryToEmptyLog();
    status = attempt();
    // Samples must not take the room that the next urgent write needs.
    FillReserve();
    return status;
  });
}

absl::Status Database::Commit(Sql& sql, Transaction transaction,
                              absl::FunctionRef<void()> on_commit) {
  // SQLite would go on committing to files that no later start can find.
  if (InodesOf(path_) != inodes_) {
    // Both are still open here, so what only the log holds can be saved into the database.
    sql.connection().tryExec("PRAGMA wal_checkpoint");
    return absl::UnavailableError(
        "the database or its -wal file was moved, replaced or deleted while the server ran; put "
        "it back, or restart the server if only the -wal file is gone");
  }
  FOREWARN_RETURN_IF_ERROR(Transact(sql, "BEGIN IMMEDIATE", transaction));
  on_commit();
  return absl::OkStatus();
}

uint64_t Database::Maintain(uint64_t usual_log_bytes, uint64_t max_log_bytes) {
  uint64_t bytes = 0;
  const auto maintain = [&](Sql& sql) {
    if (LogBytes() > usual_log_bytes) sql.TryToEmptyLog();
    bytes = LogBytes();
    log_full_ = bytes > max_log_bytes;
    FillReserve();
    return absl::OkStatus();
  };
  if (!path_.empty()) WithWriter(maintain).IgnoreError();
  return bytes;
}

uint64_t Database::LogBytes() const { return FileBytes(path_.string() + "-wal"); }

void Database::FillReserve() const {
  // SQLite starts the log afresh only once it has 4 MiB, so it must be able to grow past that.
  constexpr uint64_t kWorkingLogBytes = 8 << 20;
  reserve_.Fill(kWorkingLogBytes - std::min(kWorkingLogBytes, LogBytes()));
}

absl::Status Database::CopyTo(const std::filesystem::path& target, const std::stop_token& stop) {
  return WithReader(background_readers_, [&](Sql& sql) {
    const std::stop_callback interrupt(stop,
                                       [&] { sqlite3_interrupt(sql.connection().getHandle()); });
    // Unlike the backup interface, this gives a compact file that is not marked as having a log.
    sql.Run("VACUUM INTO ?", target.string());
    return absl::OkStatus();
  });
}

absl::Status Database::WithWriter(Transaction use) {
  MutexLock lock(mutex_);
  // A plain mutex would let a busy ingest thread keep other writers out.
  const uint64_t ticket = next_ticket_++;
  turn_changed_.wait(mutex_,
                     [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return turn_ == ticket; });
  lock.Unlock();
  absl::Status status = Catching([&] { return use(*writer_); });
  lock.Lock();
  ++turn_;
  turn_changed_.notify_all();
  return status;
}

absl::Status Database::WithReader(ReaderPool& readers, Transaction use) {
  return path_.empty() ? WithWriter(use) : Catching([&] { return readers.Use(use); });
}

}  // namespace forewarn
