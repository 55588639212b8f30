#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "common/mutex.h"
#include "server/stations/memory/footprint.h"

namespace forewarn {

// Keeps all training together within the memory of the process. Going past it would get the server
// killed, and again after each restart. Thread-safe.
//
// Small and large work have a pool each, so that a huge station delays no ordinary one. Within a
// pool, reservations are granted in their order.
class MemoryBudget {
 public:
  // What the budget will give a piece of work.
  struct Allowance {
    uint64_t bytes = 0;
    int threads = 0;
    bool large = false;
    // Whether a reservation would have had to wait when the allowance was made.
    bool waits = false;
  };

  // Holds its memory, or its place in the queue, until it is dropped.
  using Reservation = std::shared_ptr<void>;

  // `limit` tells the memory of the process, which can change. `cache_bytes` of it are set aside
  // for cached tables.
  MemoryBudget(std::function<uint64_t()> limit, uint64_t cache_bytes)
      : limit_(std::move(limit)), cache_bytes_(cache_bytes) {}

  // What kept classifiers and idle tables may take together: `cache_bytes`, unless memory is short.
  uint64_t CacheBytes() const;

  // The classifiers come first, and the tables get the rest.
  void SetClassifierBytes(uint64_t bytes) { classifier_bytes_ = bytes; }
  uint64_t TableBytes() const;

  // Allows fewer threads if memory is short. Fails if even one can never fit.
  absl::StatusOr<Allowance> Allow(const Footprint& need, int threads);

  // `granted` is called once the memory is free: within this call, or on the thread that drops
  // another reservation. It must not block, and may come just after its own reservation was
  // dropped.
  Reservation Reserve(const Allowance& allowance, std::function<void()> granted);

 private:
  struct Request {
    uint64_t bytes;
    // Null once it is granted.
    std::function<void()> granted;
  };

  // The granted requests come first.
  struct Pool {
    uint64_t capacity = 0;
    uint64_t requested = 0;
    std::list<Request> requests;
  };

  void Release(bool large, std::list<Request>::iterator request);
  // Grants the requests that now fit. Gives their callbacks, to be run without the lock.
  std::vector<std::function<void()>> GrantLocked(bool large) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Pool& PoolLocked(bool large) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return large ? large_ : small_;
  }

  const std::function<uint64_t()> limit_;
  const uint64_t cache_bytes_;
  std::atomic<uint64_t> classifier_bytes_ = 0;

  Mutex mutex_;
  Pool small_ ABSL_GUARDED_BY(mutex_);
  Pool large_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forewarn
