#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "common/mutex.h"
#include "server/stations/ingest/batch.h"

namespace forewarn {

class Checkpointer;
class CheckpointPolicy;
class Database;

// Stores batches on a thread of its own. Stations take turns, each one's batches keep their order,
// and batches that wait together share one commit. Thread-safe.
class Ingest {
 public:
  // Shared by the batches of a stream. Once one has failed, the later ones fail with it, so that
  // sending them again gives the samples their intended order.
  using StreamStatus = std::shared_ptr<absl::Status>;

  struct Job {
    DecodedBatch decoded;
    // Its size on the wire.
    size_t bytes = 0;
    // Null for a unary call.
    StreamStatus stream_status;
    // Called on the ingest thread once the batch is durable or has failed.
    std::function<void(absl::StatusOr<v1::Ack>)> done;
  };

  struct Counters {
    std::atomic<int64_t> accepted = 0;
    std::atomic<int64_t> duplicates = 0;
    std::atomic<int64_t> rejected = 0;
    std::atomic<int64_t> write_failures = 0;
  };

  Ingest(Database& database, const CheckpointPolicy& policy, Checkpointer& checkpointer,
         size_t max_held_bytes);

  // Stores what is waiting.
  ~Ingest();

  // Refuses a unary call's job if its station has too much waiting, and then never calls
  // `done`. Streams limit themselves.
  absl::Status Submit(Job job);

  // Waits while the batches of all stations together take more memory than `max_held_bytes`.
  void WaitForRoom();

  const Counters& counters() const { return counters_; }

 private:
  struct Queue {
    std::deque<Job> jobs;
    size_t bytes = 0;
  };

  void Run();
  // Takes the jobs of one commit, from each waiting station in turn.
  std::vector<Job> TakeJobsLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Store(std::span<Job> jobs);

  Database& database_;
  const CheckpointPolicy& policy_;
  Checkpointer& checkpointer_;
  const size_t max_held_bytes_;
  Counters counters_;
  // Whether the last write failed. Only `thread_` uses it.
  bool failing_ = false;

  Mutex mutex_;
  std::condition_variable_any filled_;
  std::condition_variable_any emptied_;
  // The memory of the batches that wait or are being stored.
  size_t held_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  std::unordered_map<std::string, Queue> queues_ ABSL_GUARDED_BY(mutex_);
  // The stations that have jobs, in the order in which they are served.
  std::deque<std::string> turns_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;

  std::thread thread_;
};

}  // namespace forewarn
