#include "server/stations/classifiers/classifier_cache.h"

#include <algorithm>
#include <stop_token>

#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "google/protobuf/util/message_differencer.h"
#include "server/model/classifier.h"

namespace forewarn {
namespace {

// Someone may be waiting, but a station's first verdicts come before that.
constexpr int kClassifierNiceness = 8;

}  // namespace

// Dropping the last pointer to one frees its memory for other work, so no lock may be held then.
struct ClassifierCache::Job {
  TrainingTask task;
  std::stop_source stop;
  MemoryBudget::Reservation reservation;
};

ClassifierCache::ClassifierCache(Database& database, MemoryBudget& memory,
                                 const Scheduler::Options& options)
    : database_(database),
      memory_(memory),
      pool_({.cores = options.threads,
             .max_running = 4 * options.threads,
             .niceness = options.lower_priority ? kClassifierNiceness : 0}) {}

ClassifierCache::~ClassifierCache() {
  MutexLock lock(mutex_);
  const std::map<Key, Entry> entries = std::exchange(entries_, {});
  lock.Unlock();
  for (const auto& [key, entry] : entries) {
    if (entry.job != nullptr) entry.job->stop.request_stop();
  }
  pool_.Stop();
}

std::shared_ptr<const Classifier> ClassifierCache::Find(const Key& key) {
  const MutexLock lock(mutex_);
  const auto entry = entries_.find(key);
  if (entry == entries_.end()) return nullptr;
  entry->second.last_use = ++clock_;
  return entry->second.classifier;
}

bool ClassifierCache::IsTraining(const Key& key, int revision) {
  const MutexLock lock(mutex_);
  const auto entry = entries_.find(key);
  return entry != entries_.end() && entry->second.job != nullptr &&
         entry->second.job->task.station.revision >= revision;
}

absl::Status ClassifierCache::Train(const Key& key, TrainingTask task) {
  FOREWARN_ASSIGN_OR_RETURN(const MemoryBudget::Allowance allowance,
                            memory_.Allow(task.footprint, 1));
  const auto job = std::make_shared<Job>();
  job->task = std::move(task);
  std::shared_ptr<Job> replaced;
  {
    const MutexLock lock(mutex_);
    Entry& entry = entries_[key];
    if (entry.job != nullptr && entry.job->task.station.revision >= job->task.station.revision)
      return absl::OkStatus();
    if (!entry.failure.ok() && google::protobuf::util::MessageDifferencer::Equals(
                                   entry.failed_promise, job->task.promise)) {
      // A classifier that was too large would be so again. Any other fault may have passed.
      return absl::IsResourceExhausted(entry.failure)
                 ? entry.failure
                 : std::exchange(entry.failure, absl::OkStatus());
    }
    replaced = std::exchange(entry.job, job);
  }
  if (replaced != nullptr) replaced->stop.request_stop();
  // The queues hold only a weak pointer, so that a job that is replaced frees its memory at once.
  const auto work = [this, key, weak = std::weak_ptr(job)](int /*threads*/) {
    if (const std::shared_ptr<Job> running = weak.lock()) Run(key, running);
  };
  job->reservation = memory_.Reserve(allowance, [this, work] { pool_.Submit(work, [] {}); });
  return absl::OkStatus();
}

void ClassifierCache::Run(const Key& key, const std::shared_ptr<Job>& job) {
  absl::StatusOr<std::shared_ptr<const Classifier>> trained =
      job->task.Run(database_, job->stop.get_token());
  const uint64_t bytes = trained.ok() ? (*trained)->MemoryBytes() : 0;
  const uint64_t most_bytes = memory_.CacheBytes();
  if (bytes > most_bytes) {
    trained = absl::ResourceExhaustedError(
        absl::StrCat("the trained ", job->task.promise.learner(), " takes ", (bytes >> 20) + 1,
                     " MiB, and the server can keep ", most_bytes >> 20,
                     "; raise its --cache-mib, or name another learner"));
  }
  const MutexLock lock(mutex_);
  const auto found = entries_.find(key);
  if (found == entries_.end() || found->second.job != job) return;
  Entry& entry = found->second;
  entry.job = nullptr;
  entry.failure = trained.status();
  entry.failed_promise = job->task.promise;
  if (trained.ok()) {
    entry.classifier = *std::move(trained);
    entry.bytes = bytes;
    entry.last_use = ++clock_;
    EvictLocked(most_bytes);
  }
  finished_.notify_all();
}

void ClassifierCache::EvictLocked(uint64_t most_bytes) {
  std::vector<Entry*> newest_first;
  newest_first.reserve(entries_.size());
  for (auto& [key, entry] : entries_) newest_first.push_back(&entry);
  std::ranges::sort(newest_first, std::greater(), &Entry::last_use);
  uint64_t bytes = 0;
  for (Entry* entry : newest_first) {
    if (bytes + entry->bytes > most_bytes) {
      entry->classifier = nullptr;
      entry->bytes = 0;
    }
    bytes += entry->bytes;
  }
  memory_.SetClassifierBytes(bytes);
}

void ClassifierCache::Await(const Key& key, std::chrono::milliseconds time) {
  const MutexLock lock(mutex_);
  finished_.wait_for(mutex_, time, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const auto entry = entries_.find(key);
    return entry == entries_.end() || entry->second.job == nullptr;
  });
}

void ClassifierCache::Forget(int station_id) {
  const uint64_t most_bytes = memory_.CacheBytes();
  std::vector<std::shared_ptr<Job>> jobs;
  const MutexLock lock(mutex_);
  auto entry = entries_.lower_bound({station_id, {}});
  for (; entry != entries_.end() && entry->first.first == station_id;
       entry = entries_.erase(entry)) {
    if (entry->second.job != nullptr) jobs.emplace_back(entry->second.job)->stop.request_stop();
  }
  EvictLocked(most_bytes);
}

}  // namespace forewarn
