#include "server/stations/checkpoints/scheduler.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

namespace forewarn {
namespace {

// Two, so that one can forecast while the other waits for the disk.
constexpr int kCoordinatorThreads = 2;

// Training costs about as much for each row as if the table had this many more features.
constexpr int kRowOverhead = 30;

}  // namespace

void LowerThreadPriority(int steps) {
  // On Linux each thread has a nice value of its own.
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + steps);
}

Scheduler::Scheduler(Options options, std::function<void(int)> advance)
    : options_(options), advance_(std::move(advance)) {
  for (int i = 0; i < kCoordinatorThreads; ++i)
    coordinators_.emplace_back([this] { RunCoordinatorThread(); });
}

Scheduler::~Scheduler() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  woken_changed_.notify_all();
  for (std::thread& thread : coordinators_) thread.join();
  for (Pool& pool : pools_) {
    pool.filled.notify_all();
    for (std::thread& thread : pool.threads) thread.join();
  }
}

void Scheduler::Wake(int station) {
  const MutexLock lock(mutex_);
  WakeLocked(station);
}

void Scheduler::WakeAfter(int station, std::chrono::milliseconds delay) {
  const MutexLock lock(mutex_);
  alarms_[station] = Clock::now() + delay;
  woken_changed_.notify_all();
}

void Scheduler::WakeLocked(int station) {
  if (woken_.insert(station).second && !advancing_.contains(station)) {
    ready_.push_back(station);
    woken_changed_.notify_one();
  }
}

void Scheduler::Compute(int station, int rows, int features, Work work) {
  const int64_t cost = int64_t{rows} * (features + kRowOverhead);
  const MutexLock lock(mutex_);
  Pool& pool =
      *std::ranges::find_if(pools_, [&](const Pool& each) { return cost <= each.max_cost; });
  if (stopping_) return;
  pool.waiting.emplace_back(station, std::move(work));
  const int64_t wanted = pool.running + std::ssize(pool.waiting);
  if (std::ssize(pool.threads) < std::min<int64_t>(wanted, options_.threads)) {
    pool.threads.emplace_back([this, &pool] { RunTrainingThread(pool); });
  }
  pool.filled.notify_one();
}

void Scheduler::RunCoordinatorThread() {
  MutexLock lock(mutex_);
  while (!stopping_) {
    const Clock::time_point now = Clock::now();
    Clock::time_point next_alarm = now + std::chrono::hours(1);
    for (auto alarm = alarms_.begin(); alarm != alarms_.end();) {
      if (alarm->second <= now) {
        WakeLocked(alarm->first);
        alarm = alarms_.erase(alarm);
      } else {
        next_alarm = std::min(next_alarm, (alarm++)->second);
      }
    }
    if (ready_.empty()) {
      woken_changed_.wait_until(mutex_, next_alarm);
      continue;
    }
    const int station = ready_.front();
    ready_.pop_front();
    woken_.erase(station);
    advancing_.insert(station);
    lock.Unlock();
    advance_(station);
    lock.Lock();
    advancing_.erase(station);
    if (woken_.contains(station)) ready_.push_back(station);
  }
}

void Scheduler::RunTrainingThread(Pool& pool) {
  if (options_.lower_priority) LowerThreadPriority(pool.niceness);
  MutexLock lock(mutex_);
  while (true) {
    pool.filled.wait(mutex_, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
      return stopping_ || !pool.waiting.empty();
    });
    if (stopping_) return;
    const int sharers = pool.running + static_cast<int>(pool.waiting.size());
    auto [station, work] = std::move(pool.waiting.front());
    pool.waiting.pop_front();
    ++pool.running;
    lock.Unlock();
    work(std::max(1, options_.threads / sharers));
    work = nullptr;
    lock.Lock();
    --pool.running;
    WakeLocked(station);
  }
}

}  // namespace forewarn
