#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <thread>
#include <unordered_set>
#include <vector>

#include "common/mutex.h"
#include "server/stations/checkpoints/training_pool.h"

namespace forewarn {

// What a measurement is for: the station's next verdict, or a checkpoint earlier than its newest.
enum class Purpose { kVerdict, kHistory };

// Shares the cores among stations. Thread-safe.
//
// A station's short steps, such as storing a measurement and forecasting, run on coordinator
// threads at normal priority. Its training runs in one of four thread pools, by cost. Each pool
// has threads of its own at a lower priority than the one before, so the operating system
// interrupts a long fit for a short one, and either for an ack. History has four pools of its own,
// at still lower priorities.
class Scheduler {
 public:
  struct Options {
    int threads = 1;
    // False where nothing else in the process needs quick answers.
    bool lower_priority = true;
  };
  // How far the priority of work that takes minutes is lowered.
  static constexpr int kLongWorkNiceness = 12;

  // `advance` takes a station's short steps, and never runs twice at once for one station.
  Scheduler(Options options, std::function<void(int station)> advance);

  // Waits for what is running and drops the rest.
  ~Scheduler();

  // Makes `advance` start for the station after this call. Wakes that pile up count as one.
  void Wake(int station);
  void WakeAfter(int station, std::chrono::milliseconds delay);

  // Queues the training on a table of this size, and wakes the station when it is done.
  void Compute(int station, int rows, int features, TrainingPool::Work work,
               Purpose purpose = Purpose::kVerdict);

  int threads() const { return options_.threads; }

 private:
  using Clock = std::chrono::steady_clock;

  void WakeLocked(int station) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void RunCoordinatorThread();

  const Options options_;
  const std::function<void(int)> advance_;
  // By purpose, and then by cost.
  std::deque<TrainingPool> pools_;
  std::vector<std::thread> coordinators_;

  Mutex mutex_;
  std::condition_variable_any woken_changed_;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  // A woken station is in `ready_` unless it is advancing.
  std::unordered_set<int> woken_ ABSL_GUARDED_BY(mutex_);
  std::unordered_set<int> advancing_ ABSL_GUARDED_BY(mutex_);
  std::deque<int> ready_ ABSL_GUARDED_BY(mutex_);
  std::map<int, Clock::time_point> alarms_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forewarn
