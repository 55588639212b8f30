#include "server/estimation/effort.h"

#include <future>
#include <vector>

namespace forewarn {

void RunOnThreads(int threads, const std::function<void()>& work) {
  std::vector<std::future<void>> helpers;
  while (std::ssize(helpers) + 1 < threads) helpers.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace forewarn
