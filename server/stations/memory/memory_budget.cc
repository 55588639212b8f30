#include "server/stations/memory/memory_budget.h"

#include <malloc.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace forewarn {
namespace {

// For connections, batches on their way and SQLite's caches.
constexpr uint64_t kServingBytes = 256 << 20;

// Work of this size takes seconds, so a station's first checkpoints never queue long behind it.
constexpr uint64_t kMostSmallBytes = 32 << 20;

}  // namespace

uint64_t MemoryBudget::CacheBytes() const { return std::min(cache_bytes_, limit_() / 4); }

absl::StatusOr<MemoryBudget::Allowance> MemoryBudget::Allow(const Footprint& need, int threads) {
  const uint64_t limit = limit_();
  const uint64_t usable = limit - std::min(limit / 2, kServingBytes + CacheBytes());
  const std::lock_guard lock(mutex_);
  small_.capacity = usable / 8;
  large_.capacity = usable - small_.capacity;
  if (need.Bytes(1) > large_.capacity) {
    return absl::ResourceExhaustedError(
        absl::StrCat("measuring needs about ", need.Bytes(1) >> 20,
                     " MiB, and the server can spare ", large_.capacity >> 20, " of its ",
                     limit >> 20, "; give it more memory or restart the baseline"));
  }
  const bool large = need.Bytes(1) > std::min(kMostSmallBytes, small_.capacity / 2);
  const Pool& pool = large ? large_ : small_;
  // More threads must leave room for other work.
  while (threads > 1 && need.Bytes(threads) > pool.capacity / 2) --threads;
  const uint64_t bytes = need.Bytes(threads);
  return Allowance{bytes, threads, large, pool.requested + bytes > pool.capacity};
}

MemoryBudget::Reservation MemoryBudget::Reserve(const Allowance& allowance,
                                                std::function<void()> granted) {
  Pool& pool = allowance.large ? large_ : small_;
  std::unique_lock lock(mutex_);
  const auto request =
      pool.requests.insert(pool.requests.end(), {allowance.bytes, std::move(granted)});
  pool.requested += allowance.bytes;
  Grant(pool, std::move(lock));
  return {this, [this, &pool, request](void*) {
            // The allocator would keep what was freed for the threads that used it.
            if (&pool == &large_) malloc_trim(0);
            std::unique_lock ending(mutex_);
            pool.requested -= request->bytes;
            pool.requests.erase(request);
            Grant(pool, std::move(ending));
          }};
}

void MemoryBudget::Grant(Pool& pool, std::unique_lock<std::mutex> lock) {
  std::vector<std::function<void()>> calls;
  uint64_t bytes = 0;
  for (Request& request : pool.requests) {
    // The first is granted even if the limit has shrunk, or nothing would move again.
    if (bytes > 0 && bytes + request.bytes > pool.capacity) break;
    bytes += request.bytes;
    if (request.granted) calls.push_back(std::exchange(request.granted, nullptr));
  }
  lock.unlock();
  for (const auto& call : calls) call();
}

}  // namespace forewarn
