#include "client/station/station_client.h"

#include <fcntl.h>
#include <google/protobuf/text_format.h>

#include <atomic>

#include "client/station/spool.h"
#include "common/file.h"
#include "tests/service/cable.h"
#include "tests/service/fixture.h"

namespace forewarn {
namespace {

constexpr std::chrono::minutes kPatience(3);

class StationClientTest : public ServiceTest {
 protected:
  StationClientTest() {
    options.connection = server.connection();
    options.station = "camera";
    options.features = ToyFeatures();
    options.spool_directory = server.directory() / "spool";
  }

  static void AddAll(StationClient& client, const Samples& samples) {
    for (const v1::Sample& sample : samples) Must(client.Add(sample));
  }

  StationOptions options;
};

TEST_F(StationClientTest, ReportsCheckpointsAndKeepsRejections) {
  std::atomic<int> checkpoint_size = 0;
  std::string rejected;
  options.on_checkpoint = [&](const v1::Checkpoint& checkpoint) {
    checkpoint_size = checkpoint.sample_count();
  };
  options.on_rejection = [&](const v1::Rejection& rejection) { rejected += rejection.sample_id(); };
  std::unique_ptr<StationClient> client = Must(StationClient::Open(options));
  const std::filesystem::path rejections = options.spool_directory / "rejected.jsonl";
  Must(WriteWholeFile(rejections, "{\"torn"));
  Samples samples = ToySamples(100);
  AddAll(*client, samples);
  samples[7].set_label("changed");
  Must(client->Add(samples[7]));
  EXPECT_TRUE(Fails(client->Add({}), Code::kInvalidArgument, "no ID"));
  Must(client->Flush(kPatience));
  EXPECT_EQ(rejected, "s7");
  EXPECT_TRUE(Mentions(Must(ReadWholeFile(rejections)), "torn\n{\"rejection\""));
  EXPECT_TRUE(Mentions(Must(ReadWholeFile(rejections)), "changed"));
  EXPECT_TRUE(Eventually([&] { return checkpoint_size == 100; }));

  client.reset();
  checkpoint_size = 0;
  client = Must(StationClient::Open(options));
  EXPECT_TRUE(Eventually([&] { return checkpoint_size == 100; }));
}

TEST_F(StationClientTest, HearsThatANewBaselineWithdrewTheVerdict) {
  std::atomic<int> checkpoint_size = -1;
  options.on_checkpoint = [&](const v1::Checkpoint& checkpoint) {
    checkpoint_size = checkpoint.sample_count();
  };
  const std::unique_ptr<StationClient> client = Must(StationClient::Open(options));
  AddAll(*client, ToySamples(100));
  ASSERT_TRUE(Eventually([&] { return checkpoint_size == 100; }));
  Must(api.Call(&Stub::UpdateStation, "station: 'camera' baseline_position: 101"));
  EXPECT_TRUE(Eventually([&] { return checkpoint_size == 0; }));
}

TEST_F(StationClientTest, ReportsADamagedSegmentAndKeepsOneThatCannotBeRead) {
  Must(StationClient::Open(options));
  Must(WriteWholeFile(options.spool_directory / "000000000001.samples", "not a sample at all"));
  const std::filesystem::path unreadable = options.spool_directory / "000000000002.samples";
  std::atomic<bool> told_of_damage = false;
  std::atomic<bool> told_of_failure = false;
  options.on_error = [&](const absl::Status& error) {
    if (absl::IsDataLoss(error)) told_of_damage = true;
    if (error.message().find("cannot read") != absl::string_view::npos) told_of_failure = true;
  };
  Must(Must(StationClient::Open(options))->Flush(kPatience));
  EXPECT_TRUE(told_of_damage);

  // Reading a directory fails as reading a bad disk does.
  std::filesystem::create_directory(unreadable);
  const std::unique_ptr<StationClient> client = Must(StationClient::Open(options));
  EXPECT_TRUE(Eventually([&] { return told_of_failure.load(); }));
  EXPECT_TRUE(std::filesystem::exists(unreadable));
}

TEST_F(StationClientTest, OutlastsCutConnections) {
  Cable cable(server.address());
  cable.BreakAfter(3000);
  options.connection.address = cable.address();
  const std::unique_ptr<StationClient> client = Must(StationClient::Open(options));
  const Samples samples = ToySamples(390);
  // Small batches get through between two breaks.
  for (size_t sent = 0; sent < samples.size(); sent += 10) {
    AddAll(*client, Slice(samples, sent, sent + 10));
    Must(client->Flush(kPatience));
  }
  EXPECT_GE(cable.breaks(), 3);
  EXPECT_EQ(Bytes(api.Export("camera")), Bytes(samples));
}

TEST_F(StationClientTest, OutlastsAFrozenAndRestartedServer) {
  const std::unique_ptr<StationClient> client = Must(StationClient::Open(options));
  const Samples samples = ToySamples(1200);
  AddAll(*client, Slice(samples, 0, 10));
  Must(client->Flush(kPatience));
  kill(server.pid(), SIGSTOP);
  AddAll(*client, Slice(samples, 10, 1200));
  EXPECT_TRUE(Fails(client->Flush(std::chrono::milliseconds(10)), Code::kDeadlineExceeded));
  Restart(SIGKILL);
  Must(client->Flush(kPatience));
  EXPECT_EQ(Bytes(api.Export("camera")), Bytes(samples));
}

TEST_F(StationClientTest, SaysWhyItCannotSend) {
  options.station = "line";
  options.features[0].set_name("renamed");
  const std::unique_ptr<StationClient> client = Must(StationClient::Open(options));
  AddAll(*client, ToySamples(1));
  EXPECT_TRUE(
      Eventually([&] { return Fails(client->Flush({}), Code::kDeadlineExceeded, "renamed"); }));
}

TEST_F(StationClientTest, SpoolBelongsToOneClientAndOneSetOfColumns) {
  kill(server.pid(), SIGSTOP);
  std::unique_ptr<StationClient> client = Must(StationClient::Open(options));
  AddAll(*client, ToySamples(1));
  EXPECT_TRUE(Fails(StationClient::Open(options), Code::kFailedPrecondition, "in use"));
  client.reset();
  std::swap(options.features[0], options.features[2]);
  EXPECT_TRUE(Fails(StationClient::Open(options), Code::kFailedPrecondition, "other columns"));
  kill(server.pid(), SIGCONT);
}

TEST_F(StationClientTest, KeepsItsSamplesThroughARevocation) {
  server.set_flags({"--self-signed"});
  Restart();
  const auto open_with_token = [&](const std::string& name) {
    options.connection = server.connection();
    options.connection.token =
        Must(api.Call(&Stub::CreateToken,
                      "token { role: ROLE_STATION station: 'camera' name: '" + name + "' }"))
            .secret();
    return Must(StationClient::Open(options));
  };
  std::atomic<bool> told = false;
  options.on_error = [&](const absl::Status& error) {
    if (absl::IsUnauthenticated(error)) told = true;
  };
  const Samples samples = ToySamples(20);
  std::unique_ptr<StationClient> client = open_with_token("old");
  Must(client->Add(samples[0]));
  Must(client->Flush(kPatience));

  Must(api.Call(&Stub::RevokeToken, "name: 'old'"));
  EXPECT_TRUE(Eventually([&] { return told.load(); }));
  AddAll(*client, Slice(samples, 1, 20));
  EXPECT_TRUE(
      Eventually([&] { return Fails(client->Flush({}), Code::kDeadlineExceeded, "revoked"); }));
  client.reset();
  Must(open_with_token("new")->Flush(kPatience));
  EXPECT_EQ(Bytes(api.Export("camera")), Bytes(samples));
}

// The child only touches the spool, as StationClient::Add does, since gRPC does not survive a fork.
TEST(SpoolDeathTest, SurvivesAKillAndATornRecord) {
  const TemporaryDirectory directory;
  const Samples samples = ToySamples(700);
  const auto append_and_die = [&] {
    const std::unique_ptr<Spool> spool = Must(Spool::Open(directory.path(), "owner"));
    for (const v1::Sample& sample : Slice(samples, 0, 699)) Must(spool->Append(sample));
    raise(SIGKILL);
  };
  ASSERT_EXIT(append_and_die(), testing::KilledBySignal(SIGKILL), "");
  Must(Must(File::Open(directory / "000000000002.samples", O_WRONLY | O_APPEND))
           .Write("half a record"));

  const std::unique_ptr<Spool> spool = Must(Spool::Open(directory.path(), "owner"));
  Must(spool->Append(samples.back()));
  v1::Batch batch;
  for (Spool::Segment segment = 1; segment <= 3; ++segment) {
    EXPECT_EQ(spool->Next(segment - 1, {}), segment);
    Must(spool->Read(segment, batch));
  }
  EXPECT_EQ(Bytes({batch.samples().begin(), batch.samples().end()}), Bytes(samples));
}

TEST_F(StationClientTest, SendsTheSpoolOfTheFirstRelease) {
  const std::filesystem::path release = FOREWARN_SOURCE_DIR "/tests/compatibility/0.1.0";
  std::filesystem::copy(release / "spool", options.spool_directory);
  v1::Batch spooled;
  ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(
      Must(ReadWholeFile(release / "spooled.txtpb")), &spooled));
  ASSERT_EQ(spooled.samples_size(), 3);
  Must(Must(StationClient::Open(options))->Flush(kPatience));
  EXPECT_EQ(Bytes(api.Export("camera")),
            Bytes({spooled.samples().begin(), spooled.samples().end()}));
}

TEST_F(StationClientTest, SendsWhatAnEarlierRunLeft) {
  const Samples samples = ToySamples(90);
  kill(server.pid(), SIGSTOP);
  AddAll(*Must(StationClient::Open(options)), Slice(samples, 0, 60));
  kill(server.pid(), SIGCONT);
  const std::unique_ptr<StationClient> client = Must(StationClient::Open(options));
  AddAll(*client, Slice(samples, 60, 90));
  Must(client->Flush(kPatience));
  EXPECT_EQ(Bytes(api.Export("camera")), Bytes(samples));
}

}  // namespace
}  // namespace forewarn
