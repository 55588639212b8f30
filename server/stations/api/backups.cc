#include "server/stations/api/backups.h"

#include <fcntl.h>

#include <fstream>

#include "absl/cleanup/cleanup.h"
#include "common/file.h"
#include "common/status_macros.h"
#include "storage/database.h"

namespace forewarn {
namespace {

constexpr int64_t kChunkBytes = 1 << 20;

}  // namespace

Backups::Backups(Database& database)
    : database_(database), draft_(database.path().string() + "-backup-draft") {
  if (!database_.path().empty()) RemoveDraft();
}

void Backups::RemoveDraft() {
  std::error_code absent;
  std::filesystem::remove(draft_, absent);
  std::filesystem::remove(draft_.string() + "-journal", absent);
}

absl::Status Backups::Send(absl::FunctionRef<absl::Status(const v1::BackupResponse&)> send,
                           const std::stop_token& stop) {
  if (database_.path().empty()) {
    return absl::FailedPreconditionError("this service keeps nothing on disk to back up");
  }
  std::ifstream copy;
  {
    const MutexLock lock(mutex_);
    const absl::Cleanup remove = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { RemoveDraft(); };
    // SQLite would create it readable by all.
    FOREWARN_RETURN_IF_ERROR(File::Open(draft_, O_WRONLY | O_CREAT | O_TRUNC).status());
    FOREWARN_RETURN_IF_ERROR(database_.CopyTo(draft_, stop));
    copy.open(draft_, std::ios::binary | std::ios::ate);
  }
  v1::BackupResponse response;
  response.set_total_bytes(copy.tellg());
  copy.seekg(0);
  std::string& chunk = *response.mutable_chunk();
  for (int64_t left = response.total_bytes(); left > 0 && copy; left -= kChunkBytes) {
    chunk.resize(std::min(left, kChunkBytes));
    if (copy.read(chunk.data(), std::ssize(chunk))) FOREWARN_RETURN_IF_ERROR(send(response));
  }
  return copy ? absl::OkStatus() : absl::UnavailableError("cannot read the copy of the database");
}

}  // namespace forewarn
