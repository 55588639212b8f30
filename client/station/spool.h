#pragma once

#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "common/file.h"
#include "common/mutex.h"
#include "forewarn/v1/ingest.pb.h"

namespace forewarn {

// A queue of samples in a directory. They are stored in segments: numbered files that are each sent
// as one batch. A sample survives a crash of the process once it is appended, and a power cut a
// moment later. Thread-safe.
class Spool {
 public:
  using Segment = int64_t;

  // `owner` identifies the station and its columns. A directory that is in use, or that holds
  // another owner's samples, is refused.
  static absl::StatusOr<std::unique_ptr<Spool>> Open(const std::filesystem::path& directory,
                                                     const std::string& owner);

  // Writes to the operating system's cache, and waits for no disk.
  absl::Status Append(const v1::Sample& sample);

  // Waits for the first segment after `previous`, which then takes no more samples.
  std::optional<Segment> Next(Segment previous, const std::stop_token& stop);

  // Adds the segment's samples to the batch. If a crash or a full disk has left bytes that are no
  // sample, the file is also kept under a name that ends in ".damaged", which is returned.
  absl::StatusOr<std::string> Read(Segment segment, v1::Batch& batch) const;

  // Removes a segment that has been acked. Its rejected samples are kept in rejected.jsonl.
  absl::Status Acknowledge(Segment segment, const v1::Batch& batch, const v1::Ack& ack);

  // Waits until all that was appended before the call is acked. False if the time ran out.
  bool Drain(std::chrono::milliseconds timeout);

 private:
  Spool(const std::filesystem::path& directory, File lock, std::set<Segment> segments);

  std::filesystem::path PathOf(Segment segment) const;
  void SyncUntil(const std::stop_token& stop);

  const std::filesystem::path directory_;
  const File lock_;

  Mutex mutex_;
  std::condition_variable_any changed_;
  std::set<Segment> segments_ ABSL_GUARDED_BY(mutex_);
  std::set<Segment> unsynced_ ABSL_GUARDED_BY(mutex_);
  Segment last_ ABSL_GUARDED_BY(mutex_);
  // The last segment, while it takes samples.
  std::optional<File> open_ ABSL_GUARDED_BY(mutex_);
  size_t open_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  int open_samples_ ABSL_GUARDED_BY(mutex_) = 0;

  std::jthread syncer_;
};

}  // namespace forewarn
