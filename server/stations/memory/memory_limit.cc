#include "server/stations/memory/memory_limit.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"

namespace forewarn {
namespace {

// The group's limit, or a smaller one of a group above it.
uint64_t GroupLimit(const std::filesystem::path& mount, std::filesystem::path group,
                    const char* file) {
  uint64_t limit = UINT64_MAX;
  for (;; group = group.parent_path()) {
    // The file says "max" if there is none.
    if (uint64_t own = 0; std::ifstream(mount / group.relative_path() / file) >> own) {
      limit = std::min(limit, own);
    }
    if (!group.has_relative_path()) return limit;
  }
}

}  // namespace

uint64_t MemoryLimit(const std::filesystem::path& root) {
  uint64_t limit = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (rlimit heap{}; getrlimit(RLIMIT_DATA, &heap) == 0) {
    limit = std::min<uint64_t>(limit, heap.rlim_cur);
  }
  const std::filesystem::path mounts = root / "sys/fs/cgroup";
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // NUMBER:CONTROLLER:GROUP, with no controller in version 2.
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.at(1).empty()) {
      limit = std::min(limit, GroupLimit(mounts, fields.at(2), "memory.max"));
    } else if (fields[1] == "memory") {
      limit = std::min(limit, GroupLimit(mounts / "memory", fields.at(2), "memory.limit_in_bytes"));
    }
  }
  return limit;
}

void ReturnFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
}

}  // namespace forewarn
