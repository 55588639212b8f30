#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

#include "absl/strings/string_view.h"

namespace google::protobuf {
class Timestamp;
}

namespace forewarn {

// Bytes to bind as a BLOB rather than as text.
struct Blob {
  absl::string_view bytes;
};

// One connection and its prepared statements. Code outside this folder only passes it on. Its
// calls, and the functions that take it, throw SQLite::Exception, which Database turns into a
// status.
class Sql {
 public:
  struct Reset {
    void operator()(SQLite::Statement* statement) const { statement->tryReset(); }
  };
  // A statement in use. The same text cannot be in use twice at once.
  using Rows = std::unique_ptr<SQLite::Statement, Reset>;

  Sql(const std::string& path, int flags);

  template <typename... Values>
  Rows Query(absl::string_view text, const Values&... values) {
    Rows rows(&Prepare(text));
    [[maybe_unused]] int index = 0;
    (Bind(*rows, ++index, values), ...);
    return rows;
  }

  // Gives the number of rows changed.
  template <typename... Values>
  int Run(absl::string_view text, const Values&... values) {
    const Rows rows(&Prepare(text));
    [[maybe_unused]] int index = 0;
    (Lend(*rows, ++index, values), ...);
    return rows->exec();
  }

  // The first column of the first row; 0 if there is none or it is NULL.
  template <typename... Values>
  int Number(absl::string_view text, const Values&... values) {
    const Rows rows = Query(text, values...);
    return rows->executeStep() ? rows->getColumn(0).getInt() : 0;
  }

  // Copies the write-ahead log into the database and empties it. It waits only a moment for
  // readers that still need the log, and then leaves it as it is.
  void TryToEmptyLog();

  SQLite::Database& connection() { return connection_; }

  template <typename Value>
  static void Bind(SQLite::Statement& statement, int index, const Value& value) {
    statement.bind(index, value);
  }
  static void Bind(SQLite::Statement& statement, int index, const Blob& blob);

 private:
  // Binds without a copy, for values that outlive the statement's run.
  template <typename Value>
  static void Lend(SQLite::Statement& statement, int index, const Value& value) {
    Bind(statement, index, value);
  }
  static void Lend(SQLite::Statement& statement, int index, const std::string& text);
  static void Lend(SQLite::Statement& statement, int index, const Blob& blob);

  SQLite::Statement& Prepare(absl::string_view text);

  SQLite::Database connection_;
  // Abseil's maps do not survive a constructor that throws.
  std::map<std::string, SQLite::Statement, std::less<>> statements_;
};

// Times are stored as RFC 3339 text in UTC.
std::string TimeText(const google::protobuf::Timestamp& time);
void ReadTime(const SQLite::Column& column, google::protobuf::Timestamp& time);

// Ends a transaction with DATA_LOSS and this message.
class DataLoss : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Reports a stored value that this code cannot have written.
[[noreturn]] void ThrowDamaged(const std::string& what);

}  // namespace forewarn
