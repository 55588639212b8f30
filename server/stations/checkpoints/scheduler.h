#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <thread>
#include <unordered_set>
#include <vector>

#include "common/mutex.h"

namespace forewarn {

// Makes the calling thread, and those that it starts, yield to others. It cannot be undone.
void LowerThreadPriority(int steps);

// Shares the cores among stations. Thread-safe.
//
// A station's short steps, such as storing a measurement and forecasting, run on coordinator
// threads at normal priority. Its training runs in one of four thread pools, by cost, first come
// first served. Each pool has threads of its own at a lower priority than the one before, so the
// operating system interrupts a long fit for a short one, and either for an ack.
class Scheduler {
 public:
  struct Options {
    int threads = 1;
    // False where nothing else in the process needs quick answers.
    bool lower_priority = true;
  };
  // How far the priority of work that takes minutes is lowered.
  static constexpr int kLongWorkNiceness = 12;

  // A piece of training, which is told how many threads it may use.
  using Work = std::function<void(int threads)>;

  // `advance` takes a station's short steps, and never runs twice at once for one station.
  Scheduler(Options options, std::function<void(int station)> advance);

  // Waits for what is running and drops the rest.
  ~Scheduler();

  // Makes `advance` start for the station after this call. Wakes that pile up count as one.
  void Wake(int station);
  void WakeAfter(int station, std::chrono::milliseconds delay);

  // Queues the training on a table of this size, and wakes the station when it is done.
  void Compute(int station, int rows, int features, Work work);

  int threads() const { return options_.threads; }

 private:
  using Clock = std::chrono::steady_clock;

  // The threads for training whose cost, roughly rows times features, is at most `max_cost`.
  struct Pool {
    int64_t max_cost;
    int niceness;
    std::deque<std::pair<int, Work>> waiting = {};
    int running = 0;
    std::condition_variable_any filled = {};
    std::vector<std::thread> threads = {};
  };

  void WakeLocked(int station) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void RunCoordinatorThread();
  void RunTrainingThread(Pool& pool);

  const Options options_;
  const std::function<void(int)> advance_;
  std::vector<std::thread> coordinators_;

  Mutex mutex_;
  std::condition_variable_any woken_changed_;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  // A woken station is in `ready_` unless it is advancing.
  std::unordered_set<int> woken_ ABSL_GUARDED_BY(mutex_);
  std::unordered_set<int> advancing_ ABSL_GUARDED_BY(mutex_);
  std::deque<int> ready_ ABSL_GUARDED_BY(mutex_);
  std::map<int, Clock::time_point> alarms_ ABSL_GUARDED_BY(mutex_);
  // The first pool takes up to 1,000 rows of 80 features, the second 40,000 rows of 20, and the
  // third 200,000 of 70. Work in the last can take hours.
  std::array<Pool, 4> pools_ ABSL_GUARDED_BY(mutex_){
      {{110'000, 4}, {2'000'000, 8}, {20'000'000, kLongWorkNiceness}, {INT64_MAX, 16}}};
};

}  // namespace forewarn
