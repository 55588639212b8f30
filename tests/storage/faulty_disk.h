#pragma once

#include <sqlite3.h>

#include <filesystem>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace forewarn {

// While it exists, SQLite's default VFS. It passes calls on to the real one, but can fail them, and
// knows which writes a power cut could lose. Only for new files and one thread.
class FaultyDisk {
 public:
  enum class Operation { kWrite, kSync };

  FaultyDisk();
  ~FaultyDisk();

  // Fills the directory with the files as a power cut could leave them now: all that was synced,
  // and a random choice of the later writes, some of them torn.
  void CutPower(const std::filesystem::path& directory, std::mt19937& random) const;

  // Runs before each operation. A result other than SQLITE_OK fails it.
  std::function<int(Operation)> before = [](Operation) { return SQLITE_OK; };
  // False for a disk that only claims to have synced.
  bool honest = true;

 private:
  struct Write {
    size_t offset;
    std::string bytes;
  };
  struct Image {
    std::string synced;
    std::vector<Write> unsynced;
  };
  struct OpenFile {
    sqlite3_io_methods patched;
    const sqlite3_io_methods* real;
    std::string name;
  };

  static void Apply(const Write& write, std::string& file);
  static int Open(sqlite3_vfs* vfs, const char* name, sqlite3_file* file, int flags,
                  int* out_flags);
  static int Delete(sqlite3_vfs* vfs, const char* name, int sync_directory);
  static int WriteFile(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset);
  static int SyncFile(sqlite3_file* file, int flags);

  sqlite3_vfs* real_;
  sqlite3_vfs vfs_;
  std::map<sqlite3_file*, OpenFile> files_;
  std::map<std::string, Image> images_;
};

}  // namespace forewarn
