#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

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

  Ingest(Database& database, const CheckpointPolicy& policy, Checkpointer& checkpointer);

  // Stores what is waiting.
  ~Ingest();

  // Refuses a job with no stream_status if its station has too much waiting, and then never calls
  // `done`. Streams limit themselves.
  absl::Status Submit(Job job);

  const Counters& counters() const { return counters_; }

 private:
  struct Queue {
    std::deque<Job> jobs;
    size_t bytes = 0;
  };

  void Run();
  std::vector<Job> TakeGroupLocked();
  void Store(std::vector<Job>& group);

  Database& database_;
  const CheckpointPolicy& policy_;
  Checkpointer& checkpointer_;
  Counters counters_;
  bool failing_ = false;

  std::mutex mutex_;  // Guards the next four.
  std::condition_variable filled_;
  std::unordered_map<std::string, Queue> queues_;
  std::deque<std::string> turns_;
  bool stopping_ = false;

  std::thread thread_;
};

}  // namespace forewarn
