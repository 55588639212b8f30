#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "common/mutex.h"
#include "server/stations/checkpoints/scheduler.h"
#include "server/stations/checkpoints/training_pool.h"
#include "server/stations/classifiers/training_task.h"
#include "server/stations/memory/memory_budget.h"

namespace forewarn {

// Trains classifiers in the background and keeps them, until the longest idle must make room.
// Thread-safe.
class ClassifierCache {
 public:
  // A station's ID, and the learners that the classifier was chosen from.
  using Key = std::pair<int, std::vector<std::string>>;

  ClassifierCache(Database& database, MemoryBudget& memory, const Scheduler::Options& options);
  ~ClassifierCache();

  // The last that was trained, or null.
  std::shared_ptr<const Classifier> Find(const Key& key);

  // Whether a classifier is being trained on this revision of the station.
  bool IsTraining(const Key& key, int revision);

  // Starts the task in place of any on another revision. Fails if it cannot fit in memory, or if
  // the last try at it failed.
  absl::Status Train(const Key& key, TrainingTask task);

  // Returns once no training is under way for the key, or after the time.
  void Await(const Key& key, std::chrono::milliseconds time);

  void Forget(int station_id);

 private:
  struct Job;

  struct Entry {
    std::shared_ptr<const Classifier> classifier;
    uint64_t bytes = 0;
    uint64_t last_use = 0;
    std::shared_ptr<Job> job;
    // Why the classifier with this promise could not be had.
    absl::Status failure;
    v1::Promise failed_promise;
  };

  void Run(const Key& key, const std::shared_ptr<Job>& job);
  void EvictLocked(uint64_t most_bytes) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Database& database_;
  MemoryBudget& memory_;
  TrainingPool pool_;

  Mutex mutex_;
  std::condition_variable_any finished_;
  std::map<Key, Entry> entries_ ABSL_GUARDED_BY(mutex_);
  uint64_t clock_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace forewarn
