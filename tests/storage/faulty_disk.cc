#include "tests/storage/faulty_disk.h"

#include <array>
#include <fstream>
#include <utility>

namespace forewarn {
namespace {

constexpr size_t kSectorBytes = 512;

FaultyDisk* disk = nullptr;

}  // namespace

FaultyDisk::FaultyDisk() {
  // The real VFS keeps its own data in the fields that are copied here.
  real_ = sqlite3_vfs_find(nullptr);
  vfs_ = *real_;
  vfs_.zName = "faulty";
  vfs_.xOpen = Open;
  vfs_.xDelete = Delete;
  disk = this;
  sqlite3_vfs_register(&vfs_, /*makeDflt=*/1);
}

FaultyDisk::~FaultyDisk() {
  sqlite3_vfs_unregister(&vfs_);
  sqlite3_vfs_register(real_, /*makeDflt=*/1);
}

int FaultyDisk::Open(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags,
                     int* out_flags) {
  const int result = disk->real_->xOpen(disk->real_, name, file, flags, out_flags);
  if (result != SQLITE_OK || name == nullptr) return result;
  OpenFile& open = disk->files_[file] = {*file->pMethods, file->pMethods, name};
  open.patched.xWrite = WriteFile;
  open.patched.xSync = SyncFile;
  file->pMethods = &open.patched;
  return result;
}

int FaultyDisk::Delete(sqlite3_vfs* /*vfs*/, const char* name, int sync_directory) {
  disk->images_.erase(name);
  return disk->real_->xDelete(disk->real_, name, sync_directory);
}

int FaultyDisk::WriteFile(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
  if (const int fault = disk->before(Operation::kWrite); fault != SQLITE_OK) return fault;
  const OpenFile& open = disk->files_.at(file);
  disk->images_[open.name].unsynced.push_back(
      {static_cast<size_t>(offset), std::string(static_cast<const char*>(bytes), size)});
  return open.real->xWrite(file, bytes, size, offset);
}

int FaultyDisk::SyncFile(sqlite3_file* file, int /*flags*/) {
  if (const int fault = disk->before(Operation::kSync); fault != SQLITE_OK) return fault;
  const std::string& name = disk->files_.at(file).name;
  if (disk->honest) {
    // Reading the file back would drop SQLite's locks on it.
    Image& image = disk->images_[name];
    for (const Write& write : std::exchange(image.unsynced, {})) Apply(write, image.synced);
  }
  return SQLITE_OK;
}

void FaultyDisk::Apply(const Write& write, std::string& file) {
  file.resize(std::max(file.size(), write.offset + write.bytes.size()));
  file.replace(write.offset, write.bytes.size(), write.bytes);
}

void FaultyDisk::CutPower(const std::filesystem::path& directory, std::mt19937& random) const {
  std::bernoulli_distribution lost(std::array{0.0, 0.02, 0.5, 1.0}[random() % 4]);
  for (const auto& [name, image] : images_) {
    std::string bytes = image.synced;
    for (Write write : image.unsynced) {
      if (lost(random)) continue;
      if (write.bytes.size() > kSectorBytes && lost(random)) write.bytes.resize(kSectorBytes);
      Apply(write, bytes);
    }
    std::ofstream(directory / std::filesystem::path(name).filename(), std::ios::binary) << bytes;
  }
}

}  // namespace forewarn
