#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <thread>
#include <utility>
#include <vector>

#include "common/mutex.h"

namespace forewarn {

// Makes the calling thread, and those that it starts, yield to others. It cannot be undone.
void LowerThreadPriority(int steps);

// Runs training at one priority, first come first served. Thread-safe.
//
// Normally as much work runs at once as there are cores. But the time that training takes cannot be
// told from a table's size, so work that has had its turn no longer keeps other work waiting. It
// runs on, and shares the cores with what came after it.
class TrainingPool {
 public:
  struct Options {
    int cores = 1;
    // The most work that runs at once, with or without its turn.
    int max_running = 1;
    std::chrono::milliseconds turn{200};
    // How far the priority is lowered from that of the constructor's thread.
    int niceness = 0;
  };

  // A piece of training, which is told how many threads it may use.
  using Work = std::function<void(int threads)>;

  explicit TrainingPool(const Options& options);
  ~TrainingPool() { Stop(); }

  // `done` is called once the work has given its threads back.
  void Submit(Work work, std::function<void()> done);

  // Waits for what is running. Nothing else is started, now or later.
  void Stop();

 private:
  using Clock = std::chrono::steady_clock;

  void Run();
  // Keeps a thread ready for the next work. Only the pool's own threads may call this, because a
  // new thread inherits its priority.
  void AddSpareThreadLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Options options_;

  Mutex mutex_;
  std::condition_variable_any changed_;
  bool stopped_ ABSL_GUARDED_BY(mutex_) = false;
  std::deque<std::pair<Work, std::function<void()>>> waiting_ ABSL_GUARDED_BY(mutex_);
  // When the turn of each piece of running work ends, in ascending order.
  std::list<Clock::time_point> turn_ends_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::thread> threads_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forewarn
