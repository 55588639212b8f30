#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "common/mutex.h"
#include "forewarn/v1/admin.pb.h"

namespace forewarn {

class Database;
class Sql;

// What a call asks for.
enum class Permission {
  // Nothing beyond a valid token.
  kAnyToken,
  // To write to some station, asked before the request that names it is decoded.
  kWriteSomeStation,
  kReadStation,
  kWriteStation,
  kReadAll,
  kManage,
};

struct Caller {
  v1::Token token;
  // A stop is requested when the token is revoked.
  std::stop_token revoked;
};

// What a call ends with if its token is not, or no longer, in the database.
absl::Status UnknownToken();

// The tokens, and what each may do. Thread-safe.
class Access {
 public:
  // If tokens are not `required`, every caller is an admin with no name.
  Access(Database& database, bool required) : database_(database), required_(required) {}

  // Reads the tokens from the database.
  absl::Status Load();

  // Gives the holder of the token in a call's "authorization" metadata, if it has the permission.
  absl::StatusOr<Caller> Authorize(const std::string& authorization, Permission permission,
                                   const std::string& station = "");

  bool HasAdmin();

  // Creates or replaces the token "admin", and writes its secret to a private file.
  absl::Status IssueAdminToken(const std::filesystem::path& file);

  absl::Status Create(const v1::CreateTokenRequest& request, v1::CreateTokenResponse& response);
  absl::Status List(const v1::ListTokensRequest& request, v1::ListTokensResponse& response);
  absl::Status Revoke(const std::string& name);

 private:
  struct Entry {
    v1::Token token;
    std::stop_source revocation = {};
  };

  // Commits the change, reloads the tokens, and ends the calls of those that are gone.
  absl::Status Change(const std::function<absl::Status(Sql&)>& change);

  Database& database_;
  const bool required_;

  Mutex mutex_;
  std::map<std::string, Entry> by_hash_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forewarn
