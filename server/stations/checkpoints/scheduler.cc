#include "server/stations/checkpoints/scheduler.h"

#include <algorithm>
#include <array>
#include <cstdint>

namespace forewarn {
namespace {

// Two, so that one can forecast while the other waits for the disk.
constexpr int kCoordinatorThreads = 2;

// Training costs about as much for each row as if the table had this many more features.
constexpr int kRowOverhead = 30;

// A pool takes the training whose cost, roughly rows times features, is at most `max_cost`.
struct CostClass {
  int64_t max_cost;
  int niceness;
  int max_running_per_core;
};

// The first takes up to 1,000 rows of 80 features, the second 40,000 rows of 20, and the third
// 200,000 of 70. Work in the last two is all slow, and ends sooner if it does not share a core.
constexpr std::array<CostClass, 4> kCostClasses = {{{110'000, 4, 4},
                                                    {2'000'000, 8, 4},
                                                    {20'000'000, Scheduler::kLongWorkNiceness, 1},
                                                    {INT64_MAX, 16, 1}}};

// History then gets a fifth of the time that a verdict of the same cost gets.
constexpr int kHistoryNiceness = 7;

}  // namespace

Scheduler::Scheduler(Options options, std::function<void(int)> advance)
    : options_(options), advance_(std::move(advance)) {
  for (const int extra_niceness : {0, kHistoryNiceness}) {
    for (const CostClass& costs : kCostClasses) {
      pools_.emplace_back(TrainingPool::Options{
          .cores = options.threads,
          .max_running = options.threads * costs.max_running_per_core,
          .niceness = options.lower_priority ? costs.niceness + extra_niceness : 0});
    }
  }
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
  // Work that ends in one pool can submit to another, so all stop before any is destroyed.
  for (TrainingPool& pool : pools_) pool.Stop();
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

void Scheduler::Compute(int station, int rows, int features, TrainingPool::Work work,
                        Purpose purpose) {
  const int64_t cost = int64_t{rows} * (features + kRowOverhead);
  const auto index =
      std::ranges::lower_bound(kCostClasses, cost, {}, &CostClass::max_cost) - kCostClasses.begin();
  const size_t first = purpose == Purpose::kHistory ? kCostClasses.size() : 0;
  pools_[first + index].Submit(std::move(work), [this, station] { Wake(station); });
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

}  // namespace forewarn
