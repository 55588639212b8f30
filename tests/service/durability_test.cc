#include <sys/resource.h>

#include <random>

#include "common/file.h"
#include "storage/sql.h"
#include "tests/service/fixture.h"

namespace forewarn {
namespace {

using DurabilityTest = ServiceTest;

// A station that sends its samples in small batches, several at a time, and counts acks.
struct CountingSender {
  void SendUntilCut(Api& api, size_t limit, std::mt19937 random) {
    SampleStream stream(api);
    std::vector<size_t> ends;
    for (size_t sent = acked; sent < limit; ends.clear()) {
      while (ends.size() < 3 && sent < limit) {
        ends.push_back(std::min<size_t>(limit, sent + 1 + random() % 3));
        stream.Send(MakeBatch(name, Slice(samples, sent, ends.back())));
        sent = ends.back();
      }
      for (const size_t end : ends) {
        if (!stream.NextAck().ok()) return;
        acked = end;
      }
    }
  }

  std::string name;
  Samples samples;
  size_t acked = 0;
};

// FOREWARN_KILLS=200 gives the long version.
TEST_F(DurabilityTest, KillsLoseAndDoubleNothing) {
  const char* asked = std::getenv("FOREWARN_KILLS");
  const int kills = asked == nullptr ? 10 : std::stoi(asked);
  constexpr int kKillsPerCampaign = 10;
  constexpr int kSamples = 400;
  std::mt19937 random(3);
  int kills_under_load = 0;
  for (int campaign = 0; campaign * kKillsPerCampaign < kills; ++campaign) {
    std::vector<CountingSender> senders;
    for (int i = 0; i < 3; ++i) {
      senders.push_back({std::to_string(3 * campaign + i), ToySamples(kSamples, random())});
      Must(api.Create(senders.back().name, "target_error: 0.3"));
    }
    for (int round = 0; round < kKillsPerCampaign; ++round) {
      // Tying the moment to progress keeps it under load on a machine of any speed.
      const int moment =
          (round * kSamples + static_cast<int>(random() % kSamples)) * 3 / 4 / kKillsPerCampaign;
      {
        std::vector<std::jthread> threads;
        threads.reserve(std::size(senders));
        for (CountingSender& sender : senders) {
          threads.emplace_back(&CountingSender::SendUntilCut, &sender, std::ref(api), kSamples,
                               std::mt19937(random()));
        }
        while (api.Get(senders[0].name).sample_count() < moment) std::this_thread::yield();
        server.Stop(SIGKILL);
      }
      kills_under_load += senders[0].acked < kSamples ? 1 : 0;
      Restart();
      for (const CountingSender& sender : senders) {
        const Samples stored = api.Export(sender.name);
        ASSERT_GE(stored.size(), sender.acked);
        ASSERT_EQ(Bytes(stored), Bytes(Slice(sender.samples, 0, stored.size())));
        ASSERT_EQ(api.Get(sender.name).sample_count(), std::ssize(stored));
      }
    }
    for (CountingSender& sender : senders) {
      sender.SendUntilCut(api, kSamples, random);
      ASSERT_EQ(api.Checkpoints(sender.name), FreshCheckpoints(sender.samples));
    }
  }
  std::cout << kills_under_load << " of " << kills << " kills came while samples were being sent\n";
  Sql sql(server.database(), SQLite::OPEN_READONLY);
  EXPECT_EQ(sql.connection().execAndGet("PRAGMA integrity_check").getString(), "ok");
  EXPECT_FALSE(sql.Query("PRAGMA foreign_key_check")->executeStep());
}

TEST_F(DurabilityTest, RefusedWritesKeepReadsAndPassWithoutARestart) {
  const Samples samples = ToySamples(200);
  Must(api.Add("line", Slice(samples, 0, 100)));
  api.Wait("line");
  const auto limit_files_to = [&](rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    ASSERT_EQ(prlimit(server.pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  };
  limit_files_to(1000);
  EXPECT_TRUE(Fails(api.Add("line", samples), Code::kUnavailable, "disk"));
  SampleStream stream(api);
  stream.Send(MakeBatch("line", samples));
  EXPECT_TRUE(Fails(stream.NextAck(), Code::kUnavailable, "disk"));
  EXPECT_EQ(api.Get("line").sample_count(), 100);
  EXPECT_TRUE(Mentions(server.log(), "samples are being refused"));
  limit_files_to(RLIM_INFINITY);
  EXPECT_EQ(Must(api.Add("line", samples)).accepted_count(), 100);
  EXPECT_EQ(api.Checkpoints("line"), FreshCheckpoints(samples));
}

TEST_F(DurabilityTest, NothingIsAckedIntoAFileThatWasMovedAway) {
  const std::filesystem::path away = server.directory() / "away";
  for (const std::string suffix : {"", "-wal"}) {
    const std::string file = server.database().string() + suffix;
    std::filesystem::rename(file, away);
    EXPECT_TRUE(Fails(api.Add("line", ToySamples(1)), Code::kUnavailable, "moved"));
    std::filesystem::copy(away, file);
    EXPECT_TRUE(Fails(api.Add("line", ToySamples(1)), Code::kUnavailable, "replaced"));
    std::filesystem::rename(away, file);
    EXPECT_TRUE(api.Add("line", ToySamples(1)).ok());
  }
  Restart(SIGKILL);
  EXPECT_EQ(api.Get("line").sample_count(), 1);
}

TEST_F(DurabilityTest, AckedSamplesOutlastADeletedLog) {
  Must(api.Add("line", ToySamples(50)));
  std::filesystem::remove(server.database().string() + "-wal");
  EXPECT_TRUE(Fails(api.Add("line", ToySamples(51)), Code::kUnavailable, "deleted"));
  Restart(SIGKILL);
  EXPECT_EQ(api.Get("line").sample_count(), 50);
}

TEST_F(DurabilityTest, BackupUnderLoadRestores) {
  CountingSender sender{"line", ToySamples(300)};
  sender.SendUntilCut(api, 100, std::mt19937(1));
  std::string backup;
  {
    const std::jthread load([&] { sender.SendUntilCut(api, 300, std::mt19937(2)); });
    backup = Must(api.Backup());
  }
  const std::vector<std::string> expected = api.Checkpoints("line");

  server.Stop(SIGKILL);
  Must(WriteWholeFile(server.database(), backup));
  ASSERT_FALSE(server.Start());
  EXPECT_TRUE(Mentions(server.log(), "the log of another database"));
  std::filesystem::remove(server.database().string() + "-wal");
  Restart();
  const Samples restored = api.Export("line");
  EXPECT_GE(restored.size(), 100U);
  EXPECT_EQ(Bytes(restored), Bytes(Slice(sender.samples, 0, restored.size())));
  Must(api.Add("line", sender.samples));
  EXPECT_EQ(api.Checkpoints("line"), expected);
}

TEST_F(DurabilityTest, SecondServerOnTheSameFileOrPortIsRefused) {
  ServerProcess second;
  second.Stop();
  std::filesystem::create_symlink(server.database(), second.directory() / "link");
  second.set_flags({"--db", second.directory() / "link"});
  EXPECT_FALSE(second.Start());
  EXPECT_TRUE(Mentions(second.log(), "in use by another server"));
  second.set_flags({"--listen", server.address()});
  EXPECT_FALSE(second.Start());
  EXPECT_TRUE(Mentions(second.log(), "cannot listen"));
  EXPECT_TRUE(api.Add("line", ToySamples(1)).ok());
}

TEST_F(DurabilityTest, SigtermEndsOpenCallsAndARunningCheckpoint) {
  const Samples samples = ToySamples(20'000);
  SampleStream stream(api);
  for (size_t i = 0; i < samples.size(); i += 5000) {
    stream.Send(MakeBatch("line", Slice(samples, i, i + 5000)));
    Must(stream.NextAck());
  }
  const std::jthread waiter(
      [&] { api.Call(&Stub::WaitForCheckpoints, "station: 'line'").IgnoreError(); });
  ASSERT_EQ(api.Get("line").checkpoint_state(), v1::CHECKPOINT_STATE_PENDING);
  EXPECT_EQ(server.Stop(SIGTERM), 0);
  // The server did not stay to finish its checkpoints.
  EXPECT_LT(Sql(server.database(), SQLite::OPEN_READONLY)
                .Number("SELECT max(sample_count) FROM measurements"),
            20'000);
  EXPECT_FALSE(stream.NextAck().ok());
}

}  // namespace
}  // namespace forewarn
