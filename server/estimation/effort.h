#pragma once

#include <functional>
#include <stop_token>

namespace forewarn {

// How long work is carried out. It never changes a result.
struct Effort {
  // The calling thread and threads - 1 others, which inherit its scheduling priority.
  int threads = 1;
  // Once stopped, the work soon ends with a CANCELLED status.
  std::stop_token stop;
};

// Calls `work` on the calling thread and threads - 1 others, and waits for all. An exception on
// another thread, such as running out of memory, reaches the caller.
void RunOnThreads(int threads, const std::function<void()>& work);

}  // namespace forewarn
