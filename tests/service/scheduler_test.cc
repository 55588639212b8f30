#include "server/stations/checkpoints/scheduler.h"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <latch>
#include <utility>

namespace forewarn {
namespace {

constexpr int kSmall = 100;
constexpr int kHuge = 200'000;
constexpr int kFeatures = 17;
// Only a test that fails waits this long.
constexpr std::chrono::minutes kPatience(1);

void Ignore(int /*station*/) {}

TEST(SchedulerTest, NoWakeIsLostAndAStationNeverAdvancesTwiceAtOnce) {
  constexpr int kStations = 8;
  constexpr int kWakers = 4;
  constexpr int kWakes = 500;
  struct Station {
    std::atomic<int> sent = 0;
    std::atomic<bool> advancing = false;
    // Unguarded, so that ThreadSanitizer sees any missing order between two advances.
    bool complete = false;
    std::promise<void> saw_all;
  };
  std::array<Station, kStations> stations;

  Scheduler scheduler({.threads = 3}, [&](int id) {
    Station& station = stations.at(id);
    EXPECT_FALSE(station.advancing.exchange(true, std::memory_order_relaxed));
    const int sent = station.sent;
    if (sent % 7 == 0) scheduler.Compute(id, id % 2 == 0 ? kSmall : kHuge, kFeatures, [](int) {});
    if (sent == kWakers * kWakes && !std::exchange(station.complete, true)) {
      station.saw_all.set_value();
    }
    station.advancing.store(false, std::memory_order_relaxed);
  });
  std::vector<std::jthread> wakers(kWakers);
  for (std::jthread& waker : wakers) {
    waker = std::jthread([&] {
      for (int i = 0; i < kWakes * kStations; ++i) {
        ++stations.at(i % kStations).sent;
        scheduler.Wake(i % kStations);
      }
    });
  }
  for (Station& station : stations) {
    EXPECT_EQ(station.saw_all.get_future().wait_for(kPatience), std::future_status::ready);
  }
}

TEST(SchedulerTest, LongWorkBlocksNoShortWorkAndRunsAtLowerPriority) {
  std::promise<int> short_niceness;
  std::promise<int> long_niceness;
  const std::shared_future<int> short_done = short_niceness.get_future();
  const auto niceness = [] { return getpriority(PRIO_PROCESS, gettid()); };
  Scheduler scheduler({.threads = 1}, Ignore);
  scheduler.Compute(1, kHuge, kFeatures, [&](int) {
    short_done.wait();
    long_niceness.set_value(niceness());
  });
  scheduler.Compute(2, kSmall, kFeatures, [&](int) { short_niceness.set_value(niceness()); });
  constexpr int kLowest = 19;
  EXPECT_EQ(long_niceness.get_future().get(), std::min(kLowest, niceness() + 12));
  EXPECT_EQ(short_done.get(), std::min(kLowest, niceness() + 4));
}

TEST(SchedulerTest, HistoryBlocksNoVerdictAndRunsAtLowerPriority) {
  std::promise<void> verdict;
  std::promise<int> history_niceness;
  const auto niceness = [] { return getpriority(PRIO_PROCESS, gettid()); };
  Scheduler scheduler({.threads = 1}, Ignore);
  const auto history = [&](int) {
    EXPECT_EQ(verdict.get_future().wait_for(kPatience), std::future_status::ready);
    history_niceness.set_value(niceness());
  };
  scheduler.Compute(1, kHuge, kFeatures, history, Purpose::kHistory);
  scheduler.Compute(1, kHuge, kFeatures, [&](int) { verdict.set_value(); });
  EXPECT_EQ(history_niceness.get_future().get(), 19);
}

TEST(SchedulerTest, StationAtTheLimitsBlocksNoLargeOne) {
  std::promise<void> large;
  std::promise<std::future_status> seen_by_largest;
  Scheduler scheduler({.threads = 1}, Ignore);
  // The first work keeps its thread until the second has run, so the second needs another pool.
  scheduler.Compute(1, kHuge, 2000, [&](int) {
    seen_by_largest.set_value(large.get_future().wait_for(kPatience));
  });
  scheduler.Compute(2, kHuge, kFeatures, [&](int) { large.set_value(); });
  EXPECT_EQ(seen_by_largest.get_future().get(), std::future_status::ready);
}

TEST(SchedulerTest, SlowWorkBlocksNoOtherOfTheSameSize) {
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  std::promise<void> quick;
  Scheduler scheduler({.threads = 1}, Ignore);
  for (int slow = 1; slow <= 3; ++slow) {
    scheduler.Compute(slow, kSmall, kFeatures, [&](int) { released.wait(); });
  }
  scheduler.Compute(4, kSmall, kFeatures, [&](int) { quick.set_value(); });
  EXPECT_EQ(quick.get_future().wait_for(kPatience), std::future_status::ready);
  release.set_value();
}

TEST(TrainingPoolTest, RunsNoMoreThanItsCoresWithinATurnOrItsLimitAfterIt) {
  using std::chrono::hours;
  for (const auto& [turn, limit] : {std::pair(hours(1), 2), std::pair(hours(0), 3)}) {
    constexpr int kPieces = 300;
    std::atomic<int> running = 0;
    std::latch done(kPieces);
    TrainingPool pool({.cores = 2, .max_running = 3, .turn = turn});
    for (int i = 0; i < kPieces; ++i) {
      pool.Submit(
          [&, most = limit](int) {
            EXPECT_LE(++running, most);
            std::this_thread::yield();
            --running;
          },
          [&] { done.count_down(); });
    }
    done.wait();
  }
}

TEST(SchedulerTest, WorkThatIsAloneGetsEveryThread) {
  std::promise<int> first;
  std::promise<int> second;
  const std::shared_future<int> second_threads = second.get_future();
  Scheduler scheduler({.threads = 4}, Ignore);
  scheduler.Compute(1, kSmall, kFeatures, [&](int threads) {
    first.set_value(threads);
    second_threads.wait();
  });
  EXPECT_EQ(first.get_future().get(), 4);
  scheduler.Compute(2, kSmall, kFeatures, [&](int threads) { second.set_value(threads); });
  EXPECT_EQ(second_threads.get(), 2);
}

TEST(SchedulerTest, AlarmWakesItsStation) {
  std::promise<int> woken;
  Scheduler scheduler({}, [&](int station) { woken.set_value(station); });
  scheduler.WakeAfter(1, std::chrono::hours(1));
  scheduler.WakeAfter(2, std::chrono::milliseconds(5));
  EXPECT_EQ(woken.get_future().get(), 2);
}

}  // namespace
}  // namespace forewarn
