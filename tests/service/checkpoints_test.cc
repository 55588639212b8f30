#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>

#include <random>

#include "absl/strings/str_cat.h"
#include "server/calibration/calibrate.h"
#include "server/measure/measure.h"
#include "server/rpc/server.h"
#include "server/stations/checkpoints/station_table.h"
#include "server/verdict/checkpoint.h"
#include "storage/database.h"
#include "storage/sample_changes.h"
#include "storage/samples.h"
#include "storage/sql.h"
#include "tests/service/fixture.h"
#include "tests/service/from_scratch.h"

namespace forewarn {
namespace {

using testing::ElementsAre;
using CheckpointsTest = ServiceTest;

TEST_F(CheckpointsTest, BatchesThreadsEvictionAndRestartsChangeNothing) {
  const Samples samples = ToySamples(430);
  const std::vector<std::string> expected = FromScratch(samples);
  std::mt19937 random(1);
  for (const std::string name : {"a", "b", "c", "d"}) {
    Must(api.Create(name, "target_error: 0.3"));
    for (size_t sent = 0; sent < samples.size();) {
      const size_t end = sent + 1 + random() % 150;
      Must(api.Add(name, Slice(samples, sent - std::min<size_t>(sent, random() % 5), end)));
      sent = end;
      if (random() % 3 == 0) api.Wait(name);
      if (random() % 3 == 0) {
        server.set_flags({"--threads", std::to_string(1 + random() % 4), "--cache-mib",
                          std::to_string(random() % 2)});
        Restart(SIGKILL);
      }
    }
    EXPECT_EQ(api.Checkpoints(name), expected) << name;
  }
}

TEST_F(CheckpointsTest, CorrectionsReachCheckpointsInFlight) {
  std::mt19937 random(2);
  Samples samples = ToySamples(320);
  std::vector<bool> retracted(samples.size());
  Must(api.Add("line", samples));
  for (int round = 0; round < 40; ++round) {
    const size_t i = random() % samples.size();
    v1::CorrectSamplesRequest request;
    request.set_station("line");
    v1::Correction& correction = *request.add_corrections();
    correction.set_sample_id(samples[i].id());
    retracted[i] = round % 3 == 0;
    if (retracted[i]) {
      correction.set_retracted(true);
    } else if (round % 3 == 1) {
      samples[i].set_label(samples[i].label() == "good" ? "bad" : "good");
      correction.set_label(samples[i].label());
    } else {
      samples[i].set_numbers(0, round);
      *correction.mutable_replacement() = samples[i];
    }
    Must(api.Call(&Stub::CorrectSamples, request));
    // The next correction then comes while the first, second or third checkpoint is measured.
    const int stored = random() % 3;
    ASSERT_TRUE(Eventually([&] {
      return Must(api.Call(&Stub::ListCheckpoints, "station: 'line'")).checkpoints_size() >= stored;
    }));
    if (round % 10 != 9) continue;
    Samples used;
    for (size_t j = 0; j < samples.size(); ++j) {
      if (!retracted[j]) used.push_back(samples[j]);
    }
    ASSERT_EQ(api.Checkpoints("line"), FromScratch(used)) << round;
  }
}

std::vector<int> CheckpointSizesOf(Api& api, const std::string& station) {
  api.Wait(station);
  const auto list = Must(api.Call(&Stub::ListCheckpoints, "station: '" + station + "'"));
  std::vector<int> sizes;
  for (const auto& checkpoint : list.checkpoints()) sizes.push_back(checkpoint.sample_count());
  return sizes;
}

TEST_F(CheckpointsTest, EndOfThePlanIsACheckpointOfEveryLabel) {
  const Samples samples = ToySamples(250);
  // With no target, a verdict is KEEP_LABELLING for as long as the plan has samples left.
  Must(api.Create("short", "planned_samples: 250"));
  Must(api.Add("short", Slice(samples, 0, 249)));
  EXPECT_EQ(api.Wait("short").verdict(), v1::VERDICT_KEEP_LABELLING);
  Must(api.Add("short", samples));
  const v1::Station station = api.Wait("short");
  EXPECT_EQ(station.verdict_sample_count(), 250);
  EXPECT_EQ(station.verdict(), v1::VERDICT_NEEDS_REVIEW);
  EXPECT_EQ(station.checkpoint_state(), v1::CHECKPOINT_STATE_CURRENT);

  Must(api.Call(&Stub::CorrectSamples,
                "station: 'short' corrections { sample_id: 's7' retracted: true }"));
  EXPECT_THAT(CheckpointSizesOf(api, "short"), ElementsAre(100, 200));
  EXPECT_EQ(api.Get("short").verdict_sample_count(), 200);
  Must(api.Call(&Stub::CorrectSamples,
                "station: 'short' corrections { sample_id: 's7' retracted: false }"));
  EXPECT_EQ(api.Checkpoints("short"), FreshCheckpoints(samples, "planned_samples: 250"));
}

TEST_F(CheckpointsTest, ChangedPlanGivesTheCheckpointsOfANewStation) {
  const Samples samples = ToySamples(330);
  Must(api.Add("line", samples));
  const auto change_plan = [&](int planned) {
    const std::string settings = absl::StrCat("target_error: 0.3 planned_samples: ", planned);
    Must(api.Call(&Stub::UpdateStation, "station: 'line' settings {" + settings + "}"));
    EXPECT_EQ(api.Checkpoints("line"), FreshCheckpoints(samples, settings)) << planned;
    std::vector<int> sizes = CheckpointSizesOf(api, "line");
    EXPECT_EQ(api.Get("line").verdict_sample_count(), sizes.back());
    return sizes;
  };
  EXPECT_THAT(change_plan(320), ElementsAre(100, 200, 300, 320));
  EXPECT_THAT(change_plan(150), ElementsAre(100, 150, 200, 300));
  EXPECT_THAT(change_plan(330), ElementsAre(100, 200, 300, 330));
  EXPECT_THAT(change_plan(5000), ElementsAre(100, 200, 300));
  EXPECT_EQ(api.Checkpoints("line"), FromScratch(samples));
}

v1::Checkpoint NewestCheckpoint(Api& api, const std::string& station) {
  v1::Checkpoint checkpoint;
  EXPECT_TRUE(
      google::protobuf::TextFormat::ParseFromString(api.Checkpoints(station).back(), &checkpoint));
  return checkpoint;
}

bool HasReason(const v1::Checkpoint& checkpoint, v1::Reason code) {
  return std::ranges::count(checkpoint.reasons(), code, &v1::CodedReason::code) > 0;
}

TEST_F(CheckpointsTest, ExtendedCheckpointIsTheSameHoweverItWasReached) {
  const Samples samples = ToySamples(2300);
  Must(api.Create("live"));
  for (const size_t end : {2100, 2200, 2300}) {
    Must(api.Add("live", Slice(samples, 0, end)));
    api.Wait("live");
    if (end == 2200) Restart(SIGKILL);
  }
  Must(api.Add("line", samples));
  Must(api.Call(&Stub::UpdateStation, "station: 'live' settings { target_error: 0.3 }"));
  const std::string extended = api.Checkpoints("line").back();
  EXPECT_EQ(api.Checkpoints("live").back(), extended);
  EXPECT_TRUE(HasReason(NewestCheckpoint(api, "line"), v1::REASON_EXTENDED));

  const auto plan = [&](int size) {
    Must(api.Call(&Stub::UpdateStation,
                  absl::StrCat("station: 'line' settings { planned_samples: ", size, " }")));
  };
  plan(2300);
  EXPECT_FALSE(HasReason(NewestCheckpoint(api, "line"), v1::REASON_EXTENDED));
  plan(5000);
  EXPECT_EQ(api.Checkpoints("line").back(), extended);
}

std::vector<v1::IssuedVerdict> VerdictsOf(Api& api, const std::string& station) {
  const auto list = Must(api.Call(&Stub::ListVerdicts, "station: '" + station + "'"));
  return {list.verdicts().begin(), list.verdicts().end()};
}

std::vector<int> VerdictSizesOf(Api& api, const std::string& station) {
  std::vector<int> sizes;
  for (const auto& verdict : VerdictsOf(api, station)) sizes.push_back(verdict.sample_count());
  return sizes;
}

void Flip(v1::Sample& sample) { sample.set_label(sample.label() == "good" ? "bad" : "good"); }

// Gives the station's new revision.
int FlipLabel(Api& api, const std::string& station, v1::Sample& sample) {
  Flip(sample);
  const std::string request = absl::StrCat("station: '", station, "' corrections { sample_id: '",
                                           sample.id(), "' label: '", sample.label(), "' }");
  return Must(api.Call(&Stub::CorrectSamples, request)).revision();
}

TEST_F(CheckpointsTest, SmallStationGetsAVerdictAtEachCheckpoint) {
  Must(api.Add("line", ToySamples(330)));
  api.Wait("line");
  EXPECT_THAT(VerdictSizesOf(api, "line"), ElementsAre(100, 200, 300));
}

TEST_F(CheckpointsTest, VerdictOfALargeStationNeedsNoHistory) {
  Sql outsider(server.database(), SQLite::OPEN_READWRITE);
  outsider.Run(
      "CREATE TRIGGER fault BEFORE INSERT ON measurements WHEN new.sample_count < 1100 "
      "BEGIN SELECT RAISE(FAIL, 'broken'); END");
  const auto wait = [&](const std::string& fields) {
    return Must(api.Call(&Stub::WaitForCheckpoints, "station: 'line' " + fields));
  };
  Samples samples = ToySamples(1150);
  Must(api.Add("line", samples));
  ASSERT_TRUE(wait("verdict_only: true").done());
  const auto whole = wait("");
  EXPECT_FALSE(whole.done());
  EXPECT_EQ(whole.station().verdict_sample_count(), 1100);
  EXPECT_TRUE(Mentions(whole.station().failure(), "broken"));

  const int revision = FlipLabel(api, "line", samples[3]);
  // The history's failure can end a wait early.
  ASSERT_TRUE(Eventually([&] { return wait("verdict_only: true").done(); }));
  EXPECT_EQ(VerdictsOf(api, "line").back().revision(), revision);
  outsider.Run("DROP TRIGGER fault");
  ASSERT_TRUE(Eventually([&] { return wait("").done(); }));
  EXPECT_THAT(VerdictSizesOf(api, "line"), ElementsAre(1100, 1100));
}

TEST_F(CheckpointsTest, HistoryMadeAfterwardsOutlastsChangesAndRestarts) {
  std::mt19937 random(4);
  Samples samples = ToySamples(1150);
  Must(api.Add("line", samples));
  for (int round = 0; round < 6; ++round) {
    const int stored = random() % 6;
    ASSERT_TRUE(Eventually([&] {
      return Must(api.Call(&Stub::ListCheckpoints, "station: 'line'")).checkpoints_size() > stored;
    }));
    FlipLabel(api, "line", samples[random() % 600]);
    if (round % 2 == 1) continue;
    server.set_flags({"--threads", std::to_string(1 + random() % 4), "--cache-mib",
                      std::to_string(random() % 2)});
    Restart(SIGKILL);
  }
  EXPECT_EQ(api.Checkpoints("line"), FromScratch(samples));
  EXPECT_THAT(VerdictSizesOf(api, "line"), testing::Each(1100));
}

TEST_F(CheckpointsTest, VerdictsKeepComingWhileCorrectionsDo) {
  Samples samples = ToySamples(300);
  Must(api.Add("line", samples));
  api.Wait("line");
  const size_t before = VerdictsOf(api, "line").size();
  const int first_revision = api.Get("line").revision();
  for (int i = 0; VerdictsOf(api, "line").size() < before + 2; ++i) {
    ASSERT_LT(i, 100'000);
    FlipLabel(api, "line", samples[i % 7]);
  }
  EXPECT_EQ(api.Checkpoints("line"), FromScratch(samples));
  EXPECT_FALSE(api.Get("line").verdict_outdated());

  // A verdict that was issued meanwhile is exactly that of the revision which it names.
  const v1::IssuedVerdict interim = VerdictsOf(api, "line")[before];
  Must(api.Create("then", "target_error: 0.3"));
  samples = ToySamples(300);
  for (int i = 0; i < interim.revision() - first_revision; ++i) Flip(samples[i % 7]);
  Must(api.Add("then", samples));
  const v1::Station then = api.Wait("then");
  EXPECT_TRUE(interim.outdated());
  EXPECT_EQ(interim.sample_count(), 300);
  EXPECT_EQ(interim.best_error().DebugString(), then.best_error().DebugString());
}

TEST(StationTableTest, LeavesOutLaterCorrections) {
  const std::unique_ptr<Database> database = Must(Database::Open(""));
  StationRow station;
  std::vector<int> changes = {0};
  Must(database->Write([&](Sql& sql) {
    station = InsertStation(sql, "line", ToyFeatures(), {});
    v1::Sample sample = ToySamples(1)[0];
    for (int position = 1; position <= 2; ++position) {
      sample.set_id(std::to_string(position));
      InsertSample(sql, station.id, position, sample);
    }
    const std::string first_label = sample.label();
    for (const std::string& label : {std::string("other"), first_label}) {
      v1::SampleChange change;
      *change.mutable_before() = FindSample(sql, station.id, "2").value();
      sample.set_label(label);
      ChangeSample(sql, station.id, change, sample);
      changes.push_back(LastSampleChange(sql, station.id));
    }
    return absl::OkStatus();
  }));
  std::vector<int> class_counts;
  for (const int last_change : changes) {
    StationTable table(station, ToyFeatures(), {});
    Must(table.GrowTo(*database, {2, 2}, last_change, {}));
    class_counts.push_back(table.table().class_count());
  }
  EXPECT_THAT(class_counts, ElementsAre(1, 2, 1));
}

TEST_F(CheckpointsTest, BulkLoadSkipsOnlyWhatItMay) {
  Must(api.Add("line", ToySamples(1650)));
  std::vector<int> expected;
  for (int size = 100; size <= 1600; size += 100) {
    if (IsNeverSkipped(size) || size == 1600) expected.push_back(size);
  }
  EXPECT_EQ(CheckpointSizesOf(api, "line"), expected);
  EXPECT_LT(expected.size(), 16U);
}

TEST_F(CheckpointsTest, BulkLoadNeitherStarvesOthersNorHidesItsBacklog) {
  server.set_flags({"--threads", "1", "--overdue-seconds", "0"});
  Restart();
  Must(api.Create("bulk"));
  const Samples samples = ToySamples(40'000);
  for (size_t i = 0; i < samples.size(); i += 5000) {
    Must(api.Add("bulk", Slice(samples, i, i + 5000)));
  }
  Must(api.Add("line", ToySamples(100)));
  EXPECT_EQ(api.Wait("line").verdict_sample_count(), 100);
  const auto waited =
      Must(api.Call(&Stub::WaitForCheckpoints, "station: 'bulk' timeout_seconds: 0.01"));
  EXPECT_FALSE(waited.done());
  EXPECT_EQ(waited.station().checkpoint_state(), v1::CHECKPOINT_STATE_OVERDUE);
  EXPECT_TRUE(Mentions(waited.station().message(), "overdue"));
}

TEST_F(CheckpointsTest, VerdictThatLagsItsSamplesSaysSo) {
  Must(api.Add("line", ToySamples(100)));
  EXPECT_FALSE(Mentions(api.Wait("line").message(), "updated"));
  const Samples samples = ToySamples(40'000);
  for (size_t i = 0; i < samples.size(); i += 5000) {
    Must(api.Add("line", Slice(samples, i, i + 5000)));
  }
  const v1::Station station =
      Must(api.Call(&Stub::WaitForCheckpoints, "station: 'line' timeout_seconds: 0.001")).station();
  const v1::CodedReason& reason = station.reasons(0);
  EXPECT_EQ(reason.code(), v1::REASON_BEING_UPDATED);
  EXPECT_EQ(reason.count(), station.verdict_sample_count());
  EXPECT_EQ(reason.total(), 40'000);
  EXPECT_TRUE(Mentions(station.message(), "of 40,000 samples"));
}

TEST_F(CheckpointsTest, FailureIsShownAndRetried) {
  Sql outsider(server.database(), SQLite::OPEN_READWRITE);
  outsider.Run(
      "CREATE TRIGGER fault BEFORE INSERT ON measurements BEGIN SELECT RAISE(FAIL, 'broken'); END");
  Must(api.Add("line", ToySamples(100)));
  const auto waited = Must(api.Call(&Stub::WaitForCheckpoints, "station: 'line'"));
  EXPECT_FALSE(waited.done());
  EXPECT_EQ(waited.station().checkpoint_state(), v1::CHECKPOINT_STATE_FAILED);
  EXPECT_TRUE(Mentions(waited.station().message(), "broken"));
  outsider.Run("DROP TRIGGER fault");
  ASSERT_TRUE(Eventually(
      [&] { return api.Get("line").checkpoint_state() == v1::CHECKPOINT_STATE_CURRENT; }));
  EXPECT_EQ(api.Checkpoints("line"), FromScratch(ToySamples(100)));
}

TEST_F(CheckpointsTest, DamagedSampleIsNamedAndCanBeReplaced) {
  const Samples samples = ToySamples(100);
  Must(api.Add("line", Slice(samples, 0, 99)));
  Sql(server.database(), SQLite::OPEN_READWRITE)
      .Run("UPDATE samples SET numbers = x'00' WHERE id = 's5'");
  Must(api.Add("line", Slice(samples, 99, 100)));
  const auto waited = Must(api.Call(&Stub::WaitForCheckpoints, "station: 'line'"));
  EXPECT_TRUE(Mentions(waited.station().failure(), "\"s5\" is damaged"));
  v1::CorrectSamplesRequest request;
  request.set_station("line");
  request.add_corrections()->set_sample_id("s5");
  *request.mutable_corrections(0)->mutable_replacement() = samples[5];
  Must(api.Call(&Stub::CorrectSamples, request));
  EXPECT_EQ(api.Checkpoints("line"), FromScratch(samples));
}

TEST(InProcessTest, WaitingCallerCanGetACheckpointOfEverySample) {
  ServerOptions options;
  options.cover_every_sample = true;
  const std::unique_ptr<Server> server = Must(Server::Start(options));
  Api api(server->InProcessChannel());
  Must(api.Create("file"));
  Must(api.Add("file", ToySamples(99)));
  EXPECT_EQ(api.Wait("file").verdict(), v1::VERDICT_TOO_EARLY);
  Must(api.Add("file", ToySamples(237)));
  EXPECT_THAT(CheckpointSizesOf(api, "file"), ElementsAre(100, 200, 237));

  Must(api.Create("streamed"));
  SampleStream stream(api);
  stream.Send(MakeBatch("streamed", ToySamples(237)), /*wait_for_checkpoints=*/true);
  Must(stream.Close());
  EXPECT_EQ(stream.checkpoints().back().sample_count(), 237);
  EXPECT_EQ(api.Checkpoints("streamed"), api.Checkpoints("file"));
}

TEST(InProcessTest, GivesTheSameCheckpoints) {
  const std::unique_ptr<Server> server = Must(Server::Start({}));
  Api api(server->InProcessChannel());
  Must(api.Create("line", "target_error: 0.3"));
  SampleStream stream(api);
  stream.Send(MakeBatch("line", ToySamples(200)));
  Must(stream.Close());
  EXPECT_EQ(api.Checkpoints("line"), FromScratch(ToySamples(200)));
  EXPECT_EQ(Must(api.Call(&Stub::GetCalibration, "")).calibration().calibration().curves_size(),
            ShippedCalibration().curves_size());
}

}  // namespace
}  // namespace forewarn
