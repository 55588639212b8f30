#include "common/process_limits.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace forewarn {
namespace {

// The folders of the process's control groups and of all those above them: those of version 2, and
// those of version 1 that have this controller.
std::vector<std::filesystem::path> GroupFolders(const std::filesystem::path& root,
                                                const std::string& controller) {
  std::vector<std::filesystem::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // NUMBER:CONTROLLERS:GROUP, with no controllers in version 2.
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    const std::string& controllers = fields.at(1);
    if (!controllers.empty() &&
        !absl::StrContains("," + controllers + ",", "," + controller + ",")) {
      continue;
    }
    folders.push_back(root / "sys/fs/cgroup" / (controllers.empty() ? "" : controller));
    for (const auto& name : std::filesystem::path(fields.at(2)).relative_path()) {
      folders.push_back(folders.back() / name);
    }
  }
  return folders;
}

}  // namespace

uint64_t MemoryLimit(const std::filesystem::path& root) {
  uint64_t limit = std::min<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), DataLimit());
  for (const std::filesystem::path& folder : GroupFolders(root, "memory")) {
    // Past memory.high the process is not killed, but slowed almost to a halt.
    for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      // The file says "max" if there is no limit.
      if (uint64_t bytes = 0; std::ifstream(folder / file) >> bytes) limit = std::min(limit, bytes);
    }
  }
  return limit;
}

uint64_t DataLimit() {
  rlimit data{};
  return getrlimit(RLIMIT_DATA, &data) == 0 ? data.rlim_cur : UINT64_MAX;
}

int CoreLimit(const std::filesystem::path& root) {
  cpu_set_t allowed;
  int64_t cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  for (const std::filesystem::path& folder : GroupFolders(root, "cpu")) {
    // The group may run for `quota` in each `period`. With no limit, that is "max" or -1.
    int64_t quota = 0;
    int64_t period = 0;
    std::ifstream(folder / "cpu.max") >> quota >> period;
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
    if (quota > 0 && period > 0) cores = std::min(cores, (quota + period - 1) / period);
  }
  return static_cast<int>(cores);
}

}  // namespace forewarn
