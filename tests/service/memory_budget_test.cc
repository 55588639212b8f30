#include "server/stations/memory/memory_budget.h"

#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <string>
#include <thread>
#include <vector>

namespace forewarn {
namespace {

constexpr uint64_t kMib = 1 << 20;

// 100 MiB for small work, and 700 for large.
class MemoryBudgetTest : public testing::Test {
 protected:
  MemoryBudget::Reservation Reserve(char name, uint64_t mib) {
    return budget.Reserve(budget.Allow({mib * kMib, 0}, 1).value(),
                          [this, name] { granted += name; });
  }

  std::string granted;
  MemoryBudget budget{[] { return 1056 * kMib; }, 0};
};

TEST_F(MemoryBudgetTest, GivesFewerThreadsBeforeItRefuses) {
  EXPECT_EQ(budget.Allow({100 * kMib, 10 * kMib}, 8)->threads, 8);
  EXPECT_EQ(budget.Allow({100 * kMib, 100 * kMib}, 8)->threads, 2);
  EXPECT_EQ(budget.Allow({600 * kMib, 100 * kMib}, 8)->threads, 1);
  EXPECT_TRUE(absl::IsResourceExhausted(budget.Allow({601 * kMib, 100 * kMib}, 8).status()));
}

TEST_F(MemoryBudgetTest, LargeWorkTakesTurnsAndDelaysNoSmallWork) {
  MemoryBudget::Reservation first = Reserve('a', 400);
  EXPECT_TRUE(budget.Allow({400 * kMib, 0}, 1)->waits);
  MemoryBudget::Reservation abandoned = Reserve('b', 400);
  const MemoryBudget::Reservation huge = Reserve('c', 600);
  const MemoryBudget::Reservation later = Reserve('d', 100);
  const MemoryBudget::Reservation small = Reserve('s', 30);
  abandoned.reset();
  EXPECT_EQ(granted, "as");
  first.reset();
  EXPECT_EQ(granted, "ascd");
}

TEST(MemoryBudget, KeepsTheCacheAndTheSmallPoolInProportion) {
  EXPECT_EQ(MemoryBudget([] { return 256 * kMib; }, 256 * kMib).CacheBytes(), 64 * kMib);
  MemoryBudget ample([] { return 65536 * kMib; }, 256 * kMib);
  EXPECT_EQ(ample.CacheBytes(), 256 * kMib);
  EXPECT_FALSE(ample.Allow({10 * kMib, 0}, 1)->large);
  EXPECT_TRUE(ample.Allow({200 * kMib, 0}, 1)->large);
}

TEST_F(MemoryBudgetTest, IsNeverExceededAndGrantsEveryReservation) {
  std::atomic<uint64_t> in_use = 0;
  std::vector<std::jthread> workers;
  for (uint64_t mib = 100; mib <= 700; mib += 150) {
    workers.emplace_back([&, mib] {
      for (int round = 0; round < 50; ++round) {
        const auto grant = std::make_shared<std::promise<void>>();
        const std::future<void> ready = grant->get_future();
        const MemoryBudget::Reservation reservation = budget.Reserve(
            budget.Allow({mib * kMib, 0}, 1).value(), [grant] { grant->set_value(); });
        ready.wait();
        EXPECT_LE(in_use += mib, 700U);
        std::this_thread::yield();
        in_use -= mib;
      }
    });
  }
}

}  // namespace
}  // namespace forewarn
