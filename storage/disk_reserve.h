#pragma once

#include <cstdint>
#include <filesystem>
#include <utility>

namespace forewarn {

// Disk space that is set aside in a file, because even deleting rows needs room to write.
class DiskReserve {
 public:
  explicit DiskReserve(std::filesystem::path path) : path_(std::move(path)) {}

  // Takes what the reserve lacks, as far as that leaves `spared_bytes` free on the disk.
  void Fill(uint64_t spared_bytes) const;

  void Release() const;

 private:
  const std::filesystem::path path_;
};

}  // namespace forewarn
