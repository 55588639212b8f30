#pragma once

#include <chrono>
#include <condition_variable>
#include <utility>

#include "common/mutex.h"

namespace forewarn {

// How often a wait asks whether its caller is still there.
inline constexpr std::chrono::duration<double> kAbandonCheckInterval =
    std::chrono::milliseconds(100);

// An auto-reset event: one thread signals it, and another waits for that.
class Event {
 public:
  void Signal() {
    const MutexLock lock(mutex_);
    signalled_ = true;
    changed_.notify_one();
  }

  // False if the time ran out with no signal since the last wait.
  bool WaitFor(std::chrono::duration<double> timeout) {
    const MutexLock lock(mutex_);
    changed_.wait_for(mutex_, timeout,
                      [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return signalled_; });
    return std::exchange(signalled_, false);
  }

 private:
  Mutex mutex_;
  std::condition_variable_any changed_;
  bool signalled_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace forewarn
