#include "server/stations/memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>

#include "absl/strings/str_cat.h"

namespace forewarn {
namespace {

// 16 for the table, and as much again for the learners.
constexpr uint64_t kBytesPerValue = 32;

uint64_t MemoryLimit() {
  uint64_t limit = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (rlimit heap{}; getrlimit(RLIMIT_DATA, &heap) == 0) {
    limit = std::min<uint64_t>(limit, heap.rlim_cur);
  }
  // A container's limit; the file says "max" if there is none.
  if (uint64_t container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container) {
    limit = std::min(limit, container);
  }
  return limit;
}

}  // namespace

absl::Status CheckFitsInMemory(int rows, int features) {
  const uint64_t needed = kBytesPerValue * rows * features;
  const uint64_t limit = MemoryLimit();
  if (needed <= limit) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat(
      rows, " samples of ", features, " features need about ", needed >> 20,
      " MiB and the server has ", limit >> 20, "; give it more memory or restart the baseline"));
}

}  // namespace forewarn
