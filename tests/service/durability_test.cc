#include <sys/resource.h>

#include <algorithm>
#include <random>

#include "common/file.h"
#include "storage/sql.h"
#include "tests/service/fixture.h"

namespace forewarn {
namespace {

class DurabilityTest : public ServiceTest {
 protected:
  // The station's checkpoints after a passing change of seed has deleted them all.
  std::vector<std::string> MeasuredAgain(const std::string& station) {
    Must(api.Call(&Stub::UpdateStation, "station: '" + station + "' settings { seed: 99 }"));
    Must(api.Call(&Stub::UpdateStation, "station: '" + station + "' clear_settings: 'seed'"));
    return api.Checkpoints(station);
  }
};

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

// Someone who corrects a station's first samples while more arrive. Each call relabels two of them.
struct CountingCorrector {
  static constexpr int kSamples = 10;

  // Call `number` gives its samples a label that the calls just before it did not.
  static v1::CorrectSamplesRequest Call(const std::string& station, int number) {
    v1::CorrectSamplesRequest request;
    request.set_station(station);
    request.set_reason(std::to_string(number));
    for (const int i : {2 * number, 2 * number + 1}) {
      v1::Correction& correction = *request.add_corrections();
      correction.set_sample_id("s" + std::to_string(i % kSamples));
      correction.set_label(i / kSamples % 2 == 0 ? "dent" : "scratch");
    }
    return request;
  }

  void CorrectUntilCut(Api& api, const std::string& station) {
    while (api.Call(&Stub::CorrectSamples, Call(station, acked)).ok()) ++acked;
  }

  // Checks that the history has each acked call once, whole and in order, and at most one more.
  // Gives the samples as those calls leave them.
  Samples Replay(Api& api, const std::string& station, Samples samples) {
    std::vector<std::string> history;
    v1::ListSampleChangesRequest request;
    request.set_station(station);
    do {
      const auto page = Must(api.Call(&Stub::ListSampleChanges, request));
      for (const v1::SampleChange& change : page.changes()) {
        history.push_back(change.reason() + change.before().sample().id() + change.label());
      }
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    if (std::ssize(history) / 2 > acked) ++acked;
    std::vector<std::string> expected;
    for (int number = 0; number < acked; ++number) {
      const v1::CorrectSamplesRequest call = Call(station, number);
      for (const v1::Correction& correction : call.corrections()) {
        expected.push_back(call.reason() + correction.sample_id() + correction.label());
        std::ranges::find(samples, correction.sample_id(), &v1::Sample::id)
            ->set_label(correction.label());
      }
    }
    EXPECT_EQ(history, expected);
    return samples;
  }

  int acked = 0;
};

// FOREWARN_KILLS=1000 gives the long version.
TEST_F(DurabilityTest, KillsLoseAndDoubleNothing) {
  const char* asked = std::getenv("FOREWARN_KILLS");
  const int kills = asked == nullptr ? 10 : std::stoi(asked);
  constexpr int kKillsPerCampaign = 10;
  constexpr int kSamples = 400;
  std::mt19937 random(3);
  int kills_under_load = 0;
  int corrections = 0;
  for (int campaign = 0; campaign * kKillsPerCampaign < kills; ++campaign) {
    std::vector<CountingSender> senders;
    for (int i = 0; i < 3; ++i) {
      senders.push_back({std::to_string(3 * campaign + i), ToySamples(kSamples, random())});
      Must(api.Create(senders.back().name, "target_error: 0.3"));
    }
    // The last station is corrected all the while.
    CountingSender& corrected = senders.back();
    corrected.SendUntilCut(api, CountingCorrector::kSamples, random);
    CountingCorrector corrector;
    for (int round = 0; round < kKillsPerCampaign; ++round) {
      // Tying the moment to progress keeps it under load on a machine of any speed.
      const int moment =
          (round * kSamples + static_cast<int>(random() % kSamples)) * 3 / 4 / kKillsPerCampaign;
      {
        std::vector<std::jthread> threads;
        threads.reserve(std::size(senders) + 1);
        threads.emplace_back([&] { corrector.CorrectUntilCut(api, corrected.name); });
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
        Samples expected = Slice(sender.samples, 0, stored.size());
        if (&sender == &corrected) expected = corrector.Replay(api, sender.name, expected);
        ASSERT_EQ(Bytes(stored), Bytes(expected));
        ASSERT_EQ(api.Get(sender.name).sample_count(), std::ssize(stored));
      }
    }
    for (CountingSender& sender : senders) {
      sender.SendUntilCut(api, kSamples, random);
      const std::vector<std::string> checkpoints = api.Checkpoints(sender.name);
      ASSERT_EQ(checkpoints, &sender == &corrected ? MeasuredAgain(sender.name)
                                                   : FreshCheckpoints(sender.samples));
    }
    corrections += 2 * corrector.acked;
  }
  std::cout << kills_under_load << " of " << kills
            << " kills came while samples were being sent, beside " << corrections
            << " corrections\n";
  Sql sql(server.database(), SQLite::OPEN_READONLY);
  EXPECT_EQ(sql.connection().execAndGet("PRAGMA integrity_check").getString(), "ok");
  EXPECT_FALSE(sql.Query("PRAGMA foreign_key_check")->executeStep());
}

TEST_F(DurabilityTest, DamageToOneStationFailsNoBatchOfAnother) {
  Must(api.Create("damaged"));
  Sql outsider(server.database(), SQLite::OPEN_READWRITE);
  outsider.Run("UPDATE stations SET create_time = '?' WHERE name = 'damaged'");
  const Samples samples = ToySamples(90);
  const std::jthread other([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) EXPECT_TRUE(Fails(api.Add("damaged", samples), Code::kDataLoss));
  });
  // Batches that wait together share a commit.
  SampleStream stream(api);
  for (const v1::Sample& sample : samples) {
    stream.Send(MakeBatch("line", {sample}));
    ASSERT_TRUE(stream.NextAck().ok());
  }
  EXPECT_EQ(Bytes(api.Export("line")), Bytes(samples));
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
