#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "common/mutex.h"

namespace forewarn {

// Limits how many calls each holder, such as a token or a station, has open. Thread-safe.
class Quota {
 public:
  // Counts as one open call until it is destroyed. It must not outlive the quota.
  using Permit = std::shared_ptr<void>;

  // `calls` is their name in a refusal, such as "streams".
  Quota(int limit, std::string calls) : limit_(limit), calls_(std::move(calls)) {}

  // Fails with RESOURCE_EXHAUSTED, calling the holder by its kind and its name, if it has one.
  absl::StatusOr<Permit> Take(const std::string& kind, const std::string& name = "");

  // The permits of all holders together.
  int taken() const { return taken_; }

 private:
  const int limit_;
  const std::string calls_;
  std::atomic<int> taken_ = 0;

  Mutex mutex_;
  std::map<std::pair<std::string, std::string>, int> held_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace forewarn
