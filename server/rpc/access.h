#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "forewarn/v1/admin.pb.h"

namespace forewarn {

class Database;
class Sql;

// What a call asks for.
enum class Right {
  // Only a valid token.
  kEnter,
  kReadStation,
  kWriteStation,
  kReadAll,
  kManage,
};

// The tokens, and what each may do. Thread-safe.
class Access {
 public:
  // If tokens are not `required`, every caller is an admin with no name.
  Access(Database& database, bool required) : database_(database), required_(required) {}

  absl::Status Load();

  // Gives the token in a call's "authorization" metadata, if it has the right.
  absl::StatusOr<v1::Token> Authorize(const std::string& authorization, Right right,
                                      const std::string& station = "");

  bool HasAdmin();

  // Creates or replaces the token "admin", and writes its secret to a private file.
  absl::Status IssueAdminToken(const std::filesystem::path& file);

  absl::Status Create(const v1::CreateTokenRequest& request, v1::CreateTokenResponse& response);
  absl::Status List(const v1::ListTokensRequest& request, v1::ListTokensResponse& response);
  absl::Status Revoke(const std::string& name);

 private:
  absl::Status Change(const std::function<absl::Status(Sql&)>& change);

  Database& database_;
  const bool required_;

  std::mutex mutex_;  // Guards by_hash_.
  std::map<std::string, v1::Token> by_hash_;
};

}  // namespace forewarn
