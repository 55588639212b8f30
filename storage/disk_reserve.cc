#include "storage/disk_reserve.h"

#include <fcntl.h>

#include <algorithm>

#include "common/file.h"

namespace forewarn {
namespace {

// Enough to copy the write-ahead log into the database, and then to delete a part of a station.
constexpr uint64_t kReserveBytes = 32 << 20;

}  // namespace

void DiskReserve::Fill(uint64_t spared_bytes) const {
  std::error_code error;
  const std::filesystem::space_info disk = std::filesystem::space(path_.parent_path(), error);
  if (error || disk.available <= spared_bytes) return;
  const uint64_t held = FileBytes(path_);
  const auto wanted =
      std::min<uint64_t>({kReserveBytes, disk.capacity / 4, held + disk.available - spared_bytes});
  if (wanted <= held) return;
  // The server works without a reserve, and the next call tries again.
  if (const absl::StatusOr<File> file = File::Open(path_, O_WRONLY | O_CREAT); file.ok()) {
    file->Allocate(wanted).IgnoreError();
  }
}

void DiskReserve::Release() const {
  std::error_code absent;
  std::filesystem::resize_file(path_, 0, absent);
}

}  // namespace forewarn
