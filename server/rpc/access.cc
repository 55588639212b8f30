#include "server/rpc/access.h"

#include <google/protobuf/util/time_util.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "common/file.h"
#include "common/invalid.h"
#include "common/status_macros.h"
#include "proto/rules.h"
#include "server/stations/api/page.h"
#include "storage/database.h"
#include "storage/tokens.h"

namespace forewarn {
namespace {

unsigned char* Bytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

// A secret has 256 random bits, so a fast hash with no salt is enough.
std::string Hash(std::string secret) {
  std::string hash(SHA256_DIGEST_LENGTH, '\0');
  SHA256(Bytes(secret), secret.size(), Bytes(hash));
  return absl::BytesToHexString(hash);
}

absl::StatusOr<std::string> NewSecret() {
  std::string random(32, '\0');
  if (RAND_bytes(Bytes(random), static_cast<int>(random.size())) != 1) {
    return absl::InternalError("the system gave no random bytes");
  }
  return "fw_" + absl::WebSafeBase64Escape(random);
}

TokenRow NewRow(v1::Token token, const std::string& secret) {
  *token.mutable_create_time() = google::protobuf::util::TimeUtil::GetCurrentTime();
  return {std::move(token), Hash(secret)};
}

bool Allows(const v1::Token& token, Permission permission, const std::string& station) {
  if (token.role() == v1::ROLE_ADMIN || permission == Permission::kAnyToken) return true;
  if (token.role() == v1::ROLE_OPERATOR) {
    return permission == Permission::kReadStation || permission == Permission::kReadAll;
  }
  if (permission == Permission::kWriteSomeStation) return true;
  return (permission == Permission::kReadStation || permission == Permission::kWriteStation) &&
         token.station() == station;
}

absl::Status CheckToken(const v1::Token& token) {
  FOREWARN_RETURN_IF_ERROR(CheckNewName("the token's name", token.name()));
  if (token.role() == v1::ROLE_STATION) return CheckName("the token's station", token.station());
  if (token.role() != v1::ROLE_OPERATOR && token.role() != v1::ROLE_ADMIN) {
    return Invalid("a token's role must be station, operator or admin");
  }
  if (!token.station().empty()) {
    return Invalid("only a station's token can be tied to one station");
  }
  return absl::OkStatus();
}

bool IsAdmin(const TokenRow& row) { return row.token.role() == v1::ROLE_ADMIN; }

}  // namespace

absl::Status UnknownToken() {
  return absl::UnauthenticatedError("the token is unknown or revoked");
}

absl::Status Access::Load() {
  return Change([](Sql&) { return absl::OkStatus(); });
}

absl::Status Access::Change(const std::function<absl::Status(Sql&)>& change) {
  std::vector<TokenRow> rows;
  std::map<std::string, Entry> gone;
  const auto change_and_read = [&](Sql& sql) {
    FOREWARN_RETURN_IF_ERROR(change(sql));
    rows = ReadTokens(sql);
    return absl::OkStatus();
  };
  // A full disk must not keep a token from being revoked.
  FOREWARN_RETURN_IF_ERROR(database_.WriteUrgently(change_and_read, [&] {
    const MutexLock lock(mutex_);
    gone.swap(by_hash_);
    for (const TokenRow& row : rows) {
      by_hash_.insert(gone.extract(row.sha256));
      by_hash_[row.sha256].token = row.token;
    }
  }));
  for (auto& [hash, entry] : gone) entry.revocation.request_stop();
  return absl::OkStatus();
}

absl::StatusOr<Caller> Access::Authorize(const std::string& authorization, Permission permission,
                                         const std::string& station) {
  Caller caller;
  v1::Token& token = caller.token;
  if (!required_) {
    token.set_role(v1::ROLE_ADMIN);
    return caller;
  }
  constexpr absl::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(authorization, kScheme)) {
    return absl::UnauthenticatedError("this server needs a token; its admin can create one");
  }
  const std::string hash = Hash(authorization.substr(kScheme.size()));
  {
    const MutexLock lock(mutex_);
    const auto entry = by_hash_.find(hash);
    if (entry == by_hash_.end()) return UnknownToken();
    caller = {entry->second.token, entry->second.revocation.get_token()};
  }
  if (Allows(token, permission, station)) return caller;
  if (permission == Permission::kManage) {
    return absl::PermissionDeniedError("this needs an admin's token");
  }
  return absl::PermissionDeniedError(token.role() == v1::ROLE_OPERATOR
                                         ? "an operator's token can only read"
                                         : "the token reaches only station " +
                                               Quoted(token.station()));
}

bool Access::HasAdmin() {
  const MutexLock lock(mutex_);
  return std::ranges::any_of(
      by_hash_, [](const auto& entry) { return entry.second.token.role() == v1::ROLE_ADMIN; });
}

absl::Status Access::IssueAdminToken(const std::filesystem::path& file) {
  FOREWARN_ASSIGN_OR_RETURN(const std::string secret, NewSecret());
  v1::Token token;
  token.set_name("admin");
  token.set_role(v1::ROLE_ADMIN);
  // The file comes first: a crash in between must not leave an admin whose secret nobody has.
  FOREWARN_RETURN_IF_ERROR(WriteWholeFile(file, secret + "\n"));
  return Change([&](Sql& sql) {
    DeleteToken(sql, token.name());
    InsertToken(sql, NewRow(token, secret));
    return absl::OkStatus();
  });
}

absl::Status Access::Create(const v1::CreateTokenRequest& request,
                            v1::CreateTokenResponse& response) {
  FOREWARN_RETURN_IF_ERROR(CheckToken(request.token()));
  FOREWARN_ASSIGN_OR_RETURN(const std::string secret, NewSecret());
  const TokenRow row = NewRow(request.token(), secret);
  FOREWARN_RETURN_IF_ERROR(Change([&](Sql& sql) {
    if (InsertToken(sql, row)) return absl::OkStatus();
    return absl::AlreadyExistsError("there is already a token " + Quoted(row.token.name()));
  }));
  *response.mutable_token() = row.token;
  response.set_secret(secret);
  return absl::OkStatus();
}

absl::Status Access::List(const v1::ListTokensRequest& request, v1::ListTokensResponse& response) {
  FOREWARN_ASSIGN_OR_RETURN(auto page, OpenPage(request, response, response.mutable_tokens()));
  return database_.Read([&](Sql& sql) {
    for (TokenRow& row : ReadTokens(sql)) {
      if (row.token.name() > request.page_token() && !page.Add(row.token.name(), row.token)) break;
    }
    return absl::OkStatus();
  });
}

absl::Status Access::Revoke(const std::string& name) {
  return Change([&](Sql& sql) {
    if (!DeleteToken(sql, name)) return absl::NotFoundError("there is no token " + Quoted(name));
    if (required_ && std::ranges::none_of(ReadTokens(sql), IsAdmin)) {
      return absl::FailedPreconditionError("this is the last admin's token; create another first");
    }
    return absl::OkStatus();
  });
}

}  // namespace forewarn
