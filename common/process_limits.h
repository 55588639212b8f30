#pragma once

#include <cstdint>
#include <filesystem>

// What this process may use now. A container or a systemd unit sets its limits through control
// groups, for which /proc and /sys are looked for in `root`.

namespace forewarn {

// The least of the machine's memory, DataLimit and the control groups' limits, in bytes.
uint64_t MemoryLimit(const std::filesystem::path& root = "/");

// What `ulimit -d` allows, in bytes; UINT64_MAX if there is no limit.
uint64_t DataLimit();

// The cores that it may run on, or fewer if a control group allows less time. At least 1.
int CoreLimit(const std::filesystem::path& root = "/");

}  // namespace forewarn
