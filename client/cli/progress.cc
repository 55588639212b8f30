#include "client/cli/progress.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "absl/time/time.h"
#include "client/cli/output.h"

namespace forewarn::cli {

Progress::Progress(std::string activity, int64_t total)
    : activity_(std::move(activity)), total_(total), thread_([this] { Run(); }) {}

Progress::~Progress() {
  finished_.Notify();
  thread_.join();
}

void Progress::Run() {
  const bool interactive = StandardError().interactive;
  const absl::Duration interval = interactive ? absl::Milliseconds(250) : absl::Seconds(10);
  bool drawn = false;
  while (!finished_.WaitForNotificationWithTimeout(interval)) {
    Draw();
    drawn = true;
  }
  if (drawn && interactive) std::fputs("\r\x1b[K", stderr);
}

void Progress::Draw() const {
  const auto elapsed =
      std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start_);
  const int64_t done = std::min(done_.load(), total_);
  std::string figures = views::Age(elapsed.count());
  if (total_ > 0) {
    figures = fmt::format("{} of {}, {}", Count(done), Count(total_), figures);
  }
  if (!StandardError().interactive) return Tell(fmt::format("{}: {}", activity_, figures));
  constexpr int kCells = 20;
  std::string bar;
  for (int i = 0; i < kCells && total_ > 0; ++i) bar += i < done * kCells / total_ ? "█" : "░";
  // With wrapping off, a narrow terminal cuts the line instead of scrolling.
  std::fputs(
      fmt::format("\r\x1b[?7l{} {} {}\x1b[K\x1b[?7h", views::Printable(activity_), bar, figures)
          .c_str(),
      stderr);
}

}  // namespace forewarn::cli
