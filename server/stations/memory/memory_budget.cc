#include "server/stations/memory/memory_budget.h"

#include <malloc.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace forewarn {
namespace {

// The memory set aside for connections, batches on their way and SQLite's caches.
constexpr uint64_t kServingBytes = 256 << 20;

// The small pool takes work up to this size. Such work ends in seconds, so a station's first
// checkpoints never queue long behind it.
constexpr uint64_t kMostSmallBytes = 32 << 20;

}  // namespace

uint64_t MemoryBudget::CacheBytes() const { return std::min(cache_bytes_, limit_() / 4); }

uint64_t MemoryBudget::TableBytes() const {
  const uint64_t all = CacheBytes();
  return all - std::min<uint64_t>(all, classifier_bytes_);
}

absl::StatusOr<MemoryBudget::Allowance> MemoryBudget::Allow(const Footprint& need, int threads) {
  const uint64_t limit = limit_();
  const uint64_t usable = limit - std::min(limit / 2, kServingBytes + CacheBytes());
  const MutexLock lock(mutex_);
  small_.capacity = usable / 8;
  large_.capacity = usable - small_.capacity;
  if (need.Bytes(1) > large_.capacity) {
    return absl::ResourceExhaustedError(
        absl::StrCat("measuring needs about ", need.Bytes(1) >> 20,
                     " MiB, and the server can spare ", large_.capacity >> 20, " of its ",
                     limit >> 20, "; give it more memory or restart the baseline"));
  }
  const bool large = need.Bytes(1) > std::min(kMostSmallBytes, small_.capacity / 2);
  const Pool& pool = PoolLocked(large);
  // Extra threads may take only half the pool, which leaves room for other work.
  while (threads > 1 && need.Bytes(threads) > pool.capacity / 2) --threads;
  const uint64_t bytes = need.Bytes(threads);
  return Allowance{bytes, threads, large, pool.requested + bytes > pool.capacity};
}

MemoryBudget::Reservation MemoryBudget::Reserve(const Allowance& allowance,
                                                std::function<void()> granted) {
  const bool large = allowance.large;
  MutexLock lock(mutex_);
  Pool& pool = PoolLocked(large);
  const auto request =
      pool.requests.insert(pool.requests.end(), {allowance.bytes, std::move(granted)});
  pool.requested += allowance.bytes;
  const std::vector<std::function<void()>> calls = GrantLocked(large);
  lock.Unlock();
  for (const auto& call : calls) call();
  return {this, [this, large, request](void*) { Release(large, request); }};
}

void MemoryBudget::Release(bool large, std::list<Request>::iterator request) {
  // Otherwise the allocator would keep the freed memory for the threads that used it.
  if (large) malloc_trim(0);
  MutexLock lock(mutex_);
  Pool& pool = PoolLocked(large);
  pool.requested -= request->bytes;
  pool.requests.erase(request);
  const std::vector<std::function<void()>> calls = GrantLocked(large);
  lock.Unlock();
  for (const auto& call : calls) call();
}

std::vector<std::function<void()>> MemoryBudget::GrantLocked(bool large) {
  Pool& pool = PoolLocked(large);
  std::vector<std::function<void()>> calls;
  uint64_t bytes = 0;
  for (Request& request : pool.requests) {
    // The first is granted even if the limit has shrunk, or nothing would move again.
    if (bytes > 0 && bytes + request.bytes > pool.capacity) break;
    bytes += request.bytes;
    if (request.granted) calls.push_back(std::exchange(request.granted, nullptr));
  }
  return calls;
}

}  // namespace forewarn
