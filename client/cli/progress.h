#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <thread>

#include "absl/synchronization/notification.h"

namespace forewarn::cli {

// While it lives, shows on standard error that work is going on: a bar on a terminal, and otherwise
// a line now and then. Quick work shows nothing. Nothing else should be printed meanwhile.
class Progress {
 public:
  // With a total of 0, only the time is shown.
  explicit Progress(std::string activity, int64_t total = 0);
  ~Progress();

  void Update(int64_t done) { done_ = done; }

 private:
  void Run();
  void Draw() const;

  const std::string activity_;
  const int64_t total_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<int64_t> done_ = 0;
  absl::Notification finished_;
  std::thread thread_;
};

}  // namespace forewarn::cli
