#include "server/stations/ingest/ingest.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "server/stations/checkpoints/checkpoint_sizes.h"
#include "server/stations/checkpoints/checkpointer.h"
#include "server/stations/log.h"
#include "storage/database.h"

namespace forewarn {
namespace {

// Batches share a commit until it has reached one of these sizes, which bounds the wait for an ack.
constexpr int kCommitSamples = 800;
constexpr size_t kCommitBytes = 512 << 10;
constexpr size_t kCommitBatches = 200;

// The most that one station may have waiting from unary calls.
constexpr size_t kMaxWaitingBytes = 16 << 20;
constexpr size_t kMaxWaitingBatches = 1024;

// The batch's bytes, and the string that holds each sample.
size_t MemoryOf(const Ingest::Job& job) {
  return job.bytes + size_t{64} * job.decoded.samples.size();
}

}  // namespace

Ingest::Ingest(Database& database, const CheckpointPolicy& policy, Checkpointer& checkpointer,
               size_t max_held_bytes)
    : database_(database),
      policy_(policy),
      checkpointer_(checkpointer),
      max_held_bytes_(max_held_bytes),
      thread_([this] { Run(); }) {}

Ingest::~Ingest() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  filled_.notify_one();
  thread_.join();
}

absl::Status Ingest::Submit(Job job) {
  const MutexLock lock(mutex_);
  const auto [entry, added] = queues_.try_emplace(job.decoded.batch.station());
  Queue& queue = entry->second;
  if (job.stream_status == nullptr &&
      (queue.bytes > kMaxWaitingBytes || queue.jobs.size() > kMaxWaitingBatches)) {
    return absl::ResourceExhaustedError(
        "the station sends faster than it can be stored; wait for the earlier calls and try again");
  }
  if (added) turns_.push_back(entry->first);
  held_bytes_ += MemoryOf(job);
  queue.bytes += job.bytes;
  queue.jobs.push_back(std::move(job));
  filled_.notify_one();
  return absl::OkStatus();
}

void Ingest::WaitForRoom() {
  const MutexLock lock(mutex_);
  emptied_.wait(mutex_, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return held_bytes_ <= max_held_bytes_;
  });
}

void Ingest::Run() {
  while (true) {
    MutexLock lock(mutex_);
    filled_.wait(mutex_, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
      return stopping_ || !turns_.empty();
    });
    if (turns_.empty()) return;
    std::vector<Job> jobs = TakeJobsLocked();
    lock.Unlock();
    Store(jobs);
    size_t bytes = 0;
    for (const Job& job : jobs) bytes += MemoryOf(job);
    jobs.clear();
    lock.Lock();
    held_bytes_ -= bytes;
    emptied_.notify_all();
  }
}

std::vector<Ingest::Job> Ingest::TakeJobsLocked() {
  std::vector<Job> jobs;
  int samples = 0;
  size_t bytes = 0;
  while (!turns_.empty() && samples < kCommitSamples && bytes < kCommitBytes &&
         jobs.size() < kCommitBatches) {
    const auto entry = queues_.find(turns_.front());
    turns_.pop_front();
    Queue& queue = entry->second;
    const Job& job = jobs.emplace_back(std::move(queue.jobs.front()));
    queue.jobs.pop_front();
    queue.bytes -= job.bytes;
    samples += job.decoded.samples.size();
    bytes += job.bytes;
    if (queue.jobs.empty()) {
      queues_.erase(entry);
    } else {
      turns_.push_back(entry->first);
    }
  }
  return jobs;
}

void Ingest::Store(std::span<Job> jobs) {
  std::vector<absl::StatusOr<StoredBatch>> results;
  const auto store = [&](Sql& sql) {
    // The streams' own statuses must not change before the commit, since it may be tried again.
    std::map<StreamStatus, absl::Status> statuses;
    for (Job& job : jobs) {
      const StreamStatus& stream = job.stream_status;
      const absl::Status before = stream == nullptr
                                      ? absl::OkStatus()
                                      : statuses.try_emplace(stream, *stream).first->second;
      results.push_back(before.ok() ? StoreBatch(sql, policy_, job.decoded) : before);
      statuses[stream] = results.back().status();
    }
    return absl::OkStatus();
  };
  const absl::Status written = database_.Write(store, [&] {
    for (const absl::StatusOr<StoredBatch>& result : results) {
      if (result.ok() && result->first_changed) {
        checkpointer_.Invalidate(result->station_id, *result->first_changed);
      }
    }
  });
  // Damage to one station's rows must not fail the batches of the others.
  if (absl::IsDataLoss(written) && jobs.size() > 1) {
    for (Job& job : jobs) Store({&job, 1});
    return;
  }
  if (!written.ok()) {
    ++counters_.write_failures;
    if (!failing_) LogWarning(absl::StrCat("samples are being refused: ", written.message()));
    results.assign(jobs.size(), written);
  }
  for (size_t i = 0; i < jobs.size(); ++i) {
    Job& job = jobs[i];
    if (!results[i].ok()) {
      if (job.stream_status != nullptr) job.stream_status->Update(results[i].status());
      job.done(results[i].status());
      continue;
    }
    v1::Ack& ack = results[i]->ack;
    counters_.accepted += ack.accepted_count();
    counters_.duplicates += ack.duplicate_count();
    counters_.rejected += ack.rejections_size();
    if (ack.accepted_count() > 0 && std::exchange(failing_, false)) {
      LogInfo("samples are being stored again");
    }
    job.done(std::move(ack));
    if (results[i]->checkpoint_due) checkpointer_.Wake(results[i]->station_id);
  }
  failing_ |= !written.ok();
}

}  // namespace forewarn
