#pragma once

#include <cstdint>
#include <filesystem>

namespace forewarn {

// The bytes that this process may use now: the least of the machine's memory, its limit on data,
// and the limits of its control groups, as a container or a systemd unit sets them. /proc and /sys
// are looked for in `root`.
uint64_t MemoryLimit(const std::filesystem::path& root = "/");

// Has the allocator give large freed blocks back to the system. By default it learns to keep up to
// 64 MiB of them for each thread, which no budget would count.
void ReturnFreedMemory();

}  // namespace forewarn
