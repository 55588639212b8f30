#include "server/stations/ingest/ingest.h"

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

}  // namespace

Ingest::Ingest(Database& database, const CheckpointPolicy& policy, Checkpointer& checkpointer)
    : database_(database),
      policy_(policy),
      checkpointer_(checkpointer),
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
  queue.bytes += job.bytes;
  queue.jobs.push_back(std::move(job));
  filled_.notify_one();
  return absl::OkStatus();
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
    samples += job.decoded.batch.samples_size();
    bytes += job.bytes;
    if (queue.jobs.empty()) {
      queues_.erase(entry);
    } else {
      turns_.push_back(entry->first);
    }
  }
  return jobs;
}

void Ingest::Store(std::vector<Job>& jobs) {
  std::vector<absl::StatusOr<StoredBatch>> results;
  const auto store = [&](Sql& sql) {
    for (Job& job : jobs) {
      const bool broken = job.stream_status != nullptr && !job.stream_status->ok();
      results.push_back(broken ? *job.stream_status : StoreBatch(sql, policy_, job.decoded));
      if (job.stream_status != nullptr) job.stream_status->Update(results.back().status());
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
