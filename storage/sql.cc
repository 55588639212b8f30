#include "storage/sql.h"

#include <google/protobuf/util/time_util.h>
#include <sqlite3.h>

namespace forewarn {
namespace {

// Only another program, such as the sqlite3 shell, can keep a connection waiting.
constexpr int kBusyMilliseconds = 2000;

// A null pointer would bind NULL.
const void* DataOf(const Blob& blob) { return blob.bytes.empty() ? "" : blob.bytes.data(); }

}  // namespace

Sql::Sql(const std::string& path, int flags)
    : connection_(path, flags | SQLITE_OPEN_NOMUTEX, kBusyMilliseconds) {
  // A read-only container has nowhere to put temporary files.
  connection_.exec("PRAGMA temp_store = MEMORY; PRAGMA foreign_keys = ON");
}

SQLite::Statement& Sql::Prepare(absl::string_view text) {
  if (const auto known = statements_.find(text); known != statements_.end()) return known->second;
  const std::string key(text);
  return statements_.try_emplace(key, connection_, key).first->second;
}

void Sql::TryToEmptyLog() {
  constexpr int kMomentMilliseconds = 20;
  connection_.setBusyTimeout(kMomentMilliseconds);
  connection_.tryExec("PRAGMA wal_checkpoint(TRUNCATE)");
  connection_.setBusyTimeout(kBusyMilliseconds);
}

void Sql::Bind(SQLite::Statement& statement, int index, const Blob& blob) {
  statement.bind(index, DataOf(blob), static_cast<int>(blob.bytes.size()));
}

void Sql::Lend(SQLite::Statement& statement, int index, const std::string& text) {
  statement.bindNoCopy(index, text);
}

void Sql::Lend(SQLite::Statement& statement, int index, const Blob& blob) {
  statement.bindNoCopy(index, DataOf(blob), static_cast<int>(blob.bytes.size()));
}

std::string TimeText(const google::protobuf::Timestamp& time) {
  return google::protobuf::util::TimeUtil::ToString(time);
}

void ReadTime(const SQLite::Column& column, google::protobuf::Timestamp& time) {
  if (!google::protobuf::util::TimeUtil::FromString(column.getString(), &time)) {
    ThrowDamaged("a time");
  }
}

void ThrowDamaged(const std::string& what) {
  throw SQLite::Exception("cannot decode " + what, SQLITE_CORRUPT);
}

}  // namespace forewarn
