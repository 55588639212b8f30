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
  MemoryBudget::Claim Claim(char name, uint64_t mib) {
    return budget.Accept(budget.MakeOffer({mib * kMib, 0}, 1).value(),
                         [this, name] { granted += name; });
  }

  std::string granted;
  MemoryBudget budget{[] { return 1056 * kMib; }, 0};
};

TEST_F(MemoryBudgetTest, GivesFewerThreadsBeforeItRefuses) {
  EXPECT_EQ(budget.MakeOffer({100 * kMib, 10 * kMib}, 8)->threads, 8);
  EXPECT_EQ(budget.MakeOffer({100 * kMib, 100 * kMib}, 8)->threads, 2);
  EXPECT_EQ(budget.MakeOffer({600 * kMib, 100 * kMib}, 8)->threads, 1);
  EXPECT_TRUE(absl::IsResourceExhausted(budget.MakeOffer({601 * kMib, 100 * kMib}, 8).status()));
}

TEST_F(MemoryBudgetTest, LargeWorkTakesTurnsAndDelaysNoSmallWork) {
  MemoryBudget::Claim first = Claim('a', 400);
  EXPECT_TRUE(budget.MakeOffer({400 * kMib, 0}, 1)->waits);
  MemoryBudget::Claim abandoned = Claim('b', 400);
  const MemoryBudget::Claim huge = Claim('c', 600);
  const MemoryBudget::Claim later = Claim('d', 100);
  const MemoryBudget::Claim small = Claim('s', 30);
  abandoned.reset();
  EXPECT_EQ(granted, "as");
  first.reset();
  EXPECT_EQ(granted, "ascd");
}

TEST(MemoryBudget, KeepsTheCacheAndTheSmallPoolInProportion) {
  EXPECT_EQ(MemoryBudget([] { return 256 * kMib; }, 256 * kMib).CacheBytes(), 64 * kMib);
  MemoryBudget ample([] { return 65536 * kMib; }, 256 * kMib);
  EXPECT_EQ(ample.CacheBytes(), 256 * kMib);
  EXPECT_FALSE(ample.MakeOffer({10 * kMib, 0}, 1)->large);
  EXPECT_TRUE(ample.MakeOffer({200 * kMib, 0}, 1)->large);
}

TEST_F(MemoryBudgetTest, IsNeverExceededAndGrantsEveryClaim) {
  std::atomic<uint64_t> in_use = 0;
  std::vector<std::jthread> workers;
  for (uint64_t mib = 100; mib <= 700; mib += 150) {
    workers.emplace_back([&, mib] {
      for (int round = 0; round < 50; ++round) {
        const auto grant = std::make_shared<std::promise<void>>();
        const std::future<void> ready = grant->get_future();
        const MemoryBudget::Claim claim = budget.Accept(
            budget.MakeOffer({mib * kMib, 0}, 1).value(), [grant] { grant->set_value(); });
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
