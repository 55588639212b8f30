#include "server/stations/checkpoints/scheduler.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

namespace forewarn {
namespace {

// Two, so that one can forecast while the other waits for the disk.
constexpr int kBookkeepers = 2;

// The work on a row that does not grow with its width, counted in features.
constexpr int kRowOverhead = 30;

}  // namespace

void LowerThreadPriority(int steps) {
  // On Linux each thread has a nice value of its own.
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + steps);
}

Scheduler::Scheduler(Options options, std::function<void(int)> advance)
    : options_(options), advance_(std::move(advance)) {
  for (int i = 0; i < kBookkeepers; ++i) bookkeepers_.emplace_back([this] { RunBookkeeping(); });
}

Scheduler::~Scheduler() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  woken_changed_.notify_all();
  for (std::thread& thread : bookkeepers_) thread.join();
  for (Lane& lane : lanes_) {
    lane.filled.notify_all();
    for (std::thread& thread : lane.threads) thread.join();
  }
}

void Scheduler::Wake(int station) {
  const std::lock_guard lock(mutex_);
  WakeLocked(station);
}

void Scheduler::WakeAfter(int station, std::chrono::milliseconds delay) {
  const std::lock_guard lock(mutex_);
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
  Lane& lane =
      *std::ranges::find_if(lanes_, [&](const Lane& each) { return cost <= each.max_cost; });
  const std::lock_guard lock(mutex_);
  if (stopping_) return;
  lane.waiting.emplace_back(station, std::move(work));
  const int64_t wanted = lane.running + std::ssize(lane.waiting);
  if (std::ssize(lane.threads) < std::min<int64_t>(wanted, options_.threads)) {
    lane.threads.emplace_back([this, &lane] { RunLane(lane); });
  }
  lane.filled.notify_one();
}

void Scheduler::RunBookkeeping() {
  std::unique_lock lock(mutex_);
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
      woken_changed_.wait_until(lock, next_alarm);
      continue;
    }
    const int station = ready_.front();
    ready_.pop_front();
    woken_.erase(station);
    advancing_.insert(station);
    lock.unlock();
    advance_(station);
    lock.lock();
    advancing_.erase(station);
    if (woken_.contains(station)) ready_.push_back(station);
  }
}

void Scheduler::RunLane(Lane& lane) {
  if (options_.lower_priority) LowerThreadPriority(lane.niceness);
  std::unique_lock lock(mutex_);
  while (true) {
    lane.filled.wait(lock, [&] { return stopping_ || !lane.waiting.empty(); });
    if (stopping_) return;
    const int sharers = lane.running + static_cast<int>(lane.waiting.size());
    auto [station, work] = std::move(lane.waiting.front());
    lane.waiting.pop_front();
    ++lane.running;
    lock.unlock();
    work(std::max(1, options_.threads / sharers));
    work = nullptr;
    lock.lock();
    --lane.running;
    WakeLocked(station);
  }
}

}  // namespace forewarn
