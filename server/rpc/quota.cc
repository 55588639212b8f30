#include "server/rpc/quota.h"

#include "absl/strings/str_cat.h"
#include "proto/rules.h"

namespace forewarn {

absl::StatusOr<Quota::Permit> Quota::Take(const std::string& kind, const std::string& name) {
  const MutexLock lock(mutex_);
  const auto entry = held_.try_emplace({kind, name}).first;
  if (entry->second >= limit_) {
    return absl::ResourceExhaustedError(absl::StrCat(kind, name.empty() ? "" : " " + Quoted(name),
                                                     " has ", limit_, " ", calls_,
                                                     " open, which is the limit"));
  }
  ++entry->second;
  ++taken_;
  return Permit(this, [this, entry](void*) {
    const MutexLock ending(mutex_);
    --taken_;
    if (--entry->second == 0) held_.erase(entry);
  });
}

}  // namespace forewarn
