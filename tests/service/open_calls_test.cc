// What a caller can keep open, and what revoking its token ends.

#include <atomic>
#include <deque>
#include <future>
#include <optional>

#include "proto/limits.h"
#include "storage/sql.h"
#include "tests/service/fixture.h"

namespace forewarn {
namespace {

constexpr char kCamera[] = "name: 'camera' role: ROLE_STATION station: 'line'";

class OpenCallsTest : public TokenTest {
 protected:
  // Gives the status of a stream that sends one batch without samples.
  static absl::Status Visit(Api& caller, const std::string& station = "line") {
    SampleStream stream(caller);
    stream.Send(MakeBatch(station, {}));
    return stream.Close();
  }

  // Opens silent streams until the caller is refused one in these words.
  void Fill(Api& caller, int limit, const std::string& words) {
    // A few more, since the visits compete with them for the last places.
    for (int i = 0; i < limit + 20; ++i) silent.emplace_back(caller);
    ASSERT_TRUE(Eventually([&] { return Fails(Visit(caller), Code::kResourceExhausted, words); }));
  }

  void Revoke(const std::string& name) {
    Must(api.Call(&Stub::RevokeToken, "name: '" + name + "'"));
  }

  void SetUp() override {
    server.set_flags({"--self-signed"});
    Restart();
  }

  std::deque<SampleStream> silent;
};

TEST_F(OpenCallsTest, SilentStreamsCountAgainstTheirStationUntilRevoked) {
  Must(api.Create("other"));
  Api camera = With(NewToken(kCamera));
  Fill(camera, kMaxStreams, "station \"line\" has 32 streams");
  EXPECT_TRUE(Visit(api, "other").ok());
  Revoke("camera");
  EXPECT_TRUE(Eventually([&] { return Visit(api).ok(); }));
  EXPECT_TRUE(Fails(silent.front().NextAck(), Code::kUnauthenticated, "revoked"));
}

TEST_F(OpenCallsTest, OneTokenGetsAQuarterOfTheStreamsAndAnOperatorsNone) {
  Api deputy = With(NewToken("name: 'deputy' role: ROLE_ADMIN"));
  Fill(deputy, kMaxStreamsPerToken, "token \"deputy\" has 1024 streams");
  EXPECT_TRUE(Visit(api).ok());
  Api reader = With(NewToken("name: 'reader' role: ROLE_OPERATOR"));
  EXPECT_TRUE(Fails(SampleStream(reader).NextAck(), Code::kPermissionDenied));
}

TEST_F(OpenCallsTest, RevocationEndsIdleStreamsOfThatTokenAlone) {
  Api camera = With(NewToken(kCamera));
  SampleStream revoked(camera);
  SampleStream other(api);
  for (SampleStream* stream : {&revoked, &other}) {
    stream->Send(MakeBatch("line", {}));
    Must(stream->NextAck());
  }
  // Changing other tokens must not detach a stream from its own.
  NewToken("name: 'reader' role: ROLE_OPERATOR");
  Revoke("camera");
  EXPECT_TRUE(Fails(revoked.NextAck(), Code::kUnauthenticated));
  other.Send(MakeBatch("line", ToySamples(1)));
  EXPECT_EQ(Must(other.NextAck()).accepted_count(), 1);
}

TEST_F(OpenCallsTest, RevocationEndsAStreamThatIsNotRead) {
  Api camera = With(NewToken(kCamera));
  SampleStream stuck(camera);
  stuck.Send(MakeBatch("line", {}));
  Must(stuck.NextAck());
  stuck.Flood("line");
  for (int i = 1; i < kMaxStreamsPerStation; ++i) {
    silent.emplace_back(api).Send(MakeBatch("line", {}));
    Must(silent.back().NextAck());
  }
  ASSERT_TRUE(Fails(Visit(api), Code::kResourceExhausted));
  Revoke("camera");
  EXPECT_TRUE(Eventually([&] { return Visit(api).ok(); }));
}

TEST_F(OpenCallsTest, WaitsTakeOnlyTheirTokensShareAndEndWithIt) {
  // The server is not told of these samples, so their checkpoint stays pending.
  Must(api.Create("stalled"));
  Sql(server.database(), SQLite::OPEN_READWRITE)
      .Run("UPDATE stations SET sample_count = 100 WHERE name = 'stalled'");
  Api reader = With(NewToken("name: 'reader' role: ROLE_OPERATOR"));
  std::atomic<int> refusals = 0;
  const auto wait = [&] {
    absl::Status status = reader.Call(&Stub::WaitForCheckpoints, "station: 'stalled'").status();
    if (Fails(status, Code::kResourceExhausted, "\"reader\" has 256 calls")) ++refusals;
    return status;
  };
  std::vector<std::future<absl::Status>> waits(kMaxCallsPerToken + 1);
  for (auto& each : waits) each = std::async(std::launch::async, wait);
  EXPECT_TRUE(Eventually([&] { return refusals == 1; }));
  EXPECT_TRUE(Visit(api, "stalled").ok());
  Revoke("reader");
  int revoked = 0;
  for (auto& each : waits) revoked += absl::IsUnauthenticated(each.get()) ? 1 : 0;
  EXPECT_EQ(revoked, kMaxCallsPerToken);
}

TEST_F(OpenCallsTest, RevocationEndsACalibrationThatSendsNothing) {
  Api deputy = With(NewToken("name: 'deputy' role: ROLE_ADMIN"));
  grpc::ClientContext context;
  v1::CreateCalibrationResponse response;
  const auto writer = deputy.stub().CreateCalibration(&context, &response);
  // By the time a later call is answered, this one has almost surely begun.
  Must(deputy.Call(&Stub::ListTokens, ""));
  Revoke("deputy");
  const absl::Status status = FromGrpc(writer->Finish());
  EXPECT_TRUE(absl::IsCancelled(status) || absl::IsUnauthenticated(status)) << status;
}

}  // namespace
}  // namespace forewarn
