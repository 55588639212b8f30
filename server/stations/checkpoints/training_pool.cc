#include "server/stations/checkpoints/training_pool.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>

namespace forewarn {

void LowerThreadPriority(int steps) {
  // On Linux each thread has a nice value of its own.
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + steps);
}

TrainingPool::TrainingPool(const Options& options) : options_(options) {
  const MutexLock lock(mutex_);
  threads_.emplace_back([this] {
    LowerThreadPriority(options_.niceness);
    Run();
  });
}

void TrainingPool::Submit(Work work, std::function<void()> done) {
  const MutexLock lock(mutex_);
  waiting_.emplace_back(std::move(work), std::move(done));
  changed_.notify_one();
}

void TrainingPool::Stop() {
  MutexLock lock(mutex_);
  stopped_ = true;
  changed_.notify_all();
  std::vector<std::thread> threads = std::exchange(threads_, {});
  lock.Unlock();
  for (std::thread& thread : threads) thread.join();
}

void TrainingPool::Run() {
  MutexLock lock(mutex_);
  while (!stopped_) {
    if (waiting_.empty()) {
      changed_.wait(mutex_);
      continue;
    }
    if (std::ssize(turn_ends_) >= options_.cores) {
      const Clock::time_point core_free = *std::prev(turn_ends_.end(), options_.cores);
      if (Clock::now() < core_free) {
        changed_.wait_until(mutex_, core_free);
        continue;
      }
    }
    const int sharers = static_cast<int>(turn_ends_.size() + waiting_.size());
    auto [work, done] = std::move(waiting_.front());
    waiting_.pop_front();
    const auto turn_end = turn_ends_.insert(turn_ends_.end(), Clock::now() + options_.turn);
    AddSpareThreadLocked();
    // This thread may have been the one that watched the time for the waiting work.
    if (!waiting_.empty()) changed_.notify_one();
    lock.Unlock();
    work(std::max(1, options_.cores / sharers));
    work = nullptr;
    lock.Lock();
    turn_ends_.erase(turn_end);
    lock.Unlock();
    done();
    lock.Lock();
  }
}

void TrainingPool::AddSpareThreadLocked() {
  if (threads_.size() > turn_ends_.size() || std::ssize(threads_) >= options_.max_running) return;
  try {
    threads_.emplace_back([this] { Run(); });
  } catch (const std::system_error&) {
    // The process is at its limit of threads, so the next work waits for one that exists.
  }
}

}  // namespace forewarn
