#pragma once

#include <mutex>

#include "absl/base/thread_annotations.h"

namespace forewarn {

// A std::mutex that Clang's -Wthread-safety understands, so that ABSL_GUARDED_BY is checked. To
// wait for a condition, pass the mutex itself to a std::condition_variable_any.
//
// absl::Mutex is not used because Debian builds it without ThreadSanitizer, which then cannot see
// its locks and reports every access that they guard as a race.
class ABSL_LOCKABLE Mutex {
 public:
  // The standard library requires these names.
  // NOLINTBEGIN(readability-identifier-naming)
  void lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() { mutex_.lock(); }
  void unlock() ABSL_UNLOCK_FUNCTION() { mutex_.unlock(); }
  // NOLINTEND(readability-identifier-naming)

 private:
  std::mutex mutex_;
};

// Holds a Mutex until the end of the scope, except between calls of Unlock and Lock.
class ABSL_SCOPED_LOCKABLE MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : lock_(mutex) {}
  ~MutexLock() ABSL_UNLOCK_FUNCTION() = default;

  void Unlock() ABSL_UNLOCK_FUNCTION() { lock_.unlock(); }
  void Lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() { lock_.lock(); }

 private:
  std::unique_lock<Mutex> lock_;
};

}  // namespace forewarn
