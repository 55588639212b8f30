#include <google/protobuf/descriptor.h>

#include <map>

#include "common/file.h"
#include "tests/service/fixture.h"

namespace forewarn {
namespace {

using AccessTest = TokenTest;

struct Rule {
  // Who besides an admin: 's' the station's own token, 'x' another station's, 'o' an operator's.
  std::string allowed;
  std::function<absl::Status(Api&)> call;
};

template <typename Method>
Rule Unary(const std::string& allowed, Method method,
           const std::string& request = "station: 'line'") {
  return {allowed, [=](Api& api) { return api.Call(method, request).status(); }};
}

absl::Status Stream(Api& api) {
  SampleStream stream(api);
  stream.Send(MakeBatch("line", {}));
  return stream.Close();
}

absl::Status Calibrate(Api& api) {
  grpc::ClientContext context;
  v1::CreateCalibrationResponse response;
  v1::CreateCalibrationRequest request;
  request.add_stations("absent");
  const auto writer = api.stub().CreateCalibration(&context, &response);
  writer->WriteLast(request, {});
  return FromGrpc(writer->Finish());
}

absl::Status Watch(Api& api) {
  grpc::ClientContext context;
  v1::WatchVerdictsRequest request;
  request.set_station("line");
  const auto reader = api.stub().WatchVerdicts(&context, request);
  v1::WatchVerdictsResponse response;
  return reader->Read(&response) ? absl::OkStatus() : FromGrpc(reader->Finish());
}

absl::Status ExportModel(Api& api) {
  grpc::ClientContext context;
  v1::ExportModelRequest request;
  request.set_station("line");
  return FromGrpc(api.stub().ExportModel(&context, request)->Finish());
}

std::map<std::string, Rule> Rules() {
  return {
      {"CreateStation", Unary("s", &Stub::CreateStation)},
      {"GetStation", Unary("so", &Stub::GetStation)},
      {"ListStations", Unary("sxo", &Stub::ListStations, "")},
      {"UpdateStation", Unary("s", &Stub::UpdateStation)},
      {"DeleteStation", Unary("", &Stub::DeleteStation)},
      {"StreamSamples", {"s", Stream}},
      {"AddSamples", Unary("s", &Stub::AddSamples, "batch { station: 'line' }")},
      {"CorrectSamples", Unary("s", &Stub::CorrectSamples)},
      {"ListSamples", Unary("so", &Stub::ListSamples)},
      {"ListStationChanges", Unary("so", &Stub::ListStationChanges)},
      {"ListSampleChanges", Unary("so", &Stub::ListSampleChanges)},
      {"ListCheckpoints", Unary("so", &Stub::ListCheckpoints)},
      {"WaitForCheckpoints", Unary("so", &Stub::WaitForCheckpoints)},
      {"ListVerdicts", Unary("so", &Stub::ListVerdicts)},
      {"WatchVerdicts", {"so", Watch}},
      {"RankFeatures", Unary("so", &Stub::RankFeatures)},
      {"CompareLearners", Unary("so", &Stub::CompareLearners)},
      {"Predict", Unary("so", &Stub::Predict, "batch { station: 'line' }")},
      {"Validate", {"so", [](Api& api) { return api.Validate("line", ToySamples(1)).status(); }}},
      {"ExportModel", {"so", ExportModel}},
      {"SuggestSamples",
       {"s", [](Api& api) { return api.Suggest("line", ToySamples(1)).status(); }}},
      {"CreateCalibration", {"", Calibrate}},
      {"GetCalibration", Unary("o", &Stub::GetCalibration, "")},
      {"ListCalibrations", Unary("o", &Stub::ListCalibrations, "")},
      {"ActivateCalibration", Unary("", &Stub::ActivateCalibration, "version: 1")},
      {"CreateToken", Unary("", &Stub::CreateToken, "token { name: 'new' role: ROLE_ADMIN }")},
      {"ListTokens", Unary("", &Stub::ListTokens, "")},
      {"RevokeToken", Unary("", &Stub::RevokeToken, "name: 'new'")},
      {"Backup", {"", [](Api& api) { return api.Backup().status(); }}},
  };
}

TEST_F(AccessTest, EveryCallAgainstEveryRole) {
  std::map<char, Api> holders;
  holders.emplace('s', With(NewToken("name: 's' role: ROLE_STATION station: 'line'")));
  holders.emplace('x', With(NewToken("name: 'x' role: ROLE_STATION station: 'line2'")));
  holders.emplace('o', With(NewToken("name: 'o' role: ROLE_OPERATOR")));
  Api revoked = With(NewToken("name: 'r' role: ROLE_ADMIN"));
  Must(api.Call(&Stub::RevokeToken, "name: 'r'"));
  std::vector<Api> strangers = {With(""), With("fw_made-up"), revoked};

  const auto admitted = [](const absl::Status& status) {
    return status.ok() || absl::IsInvalidArgument(status) || absl::IsNotFound(status) ||
           absl::IsFailedPrecondition(status);
  };
  const std::map<std::string, Rule> rules = Rules();
  const auto& service = *google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(
      v1::ForewarnService::service_full_name());
  for (int i = 0; i < service.method_count(); ++i) {
    SCOPED_TRACE(service.method(i)->name());
    const Rule& rule = rules.at(service.method(i)->name());
    for (Api& stranger : strangers) EXPECT_TRUE(Fails(rule.call(stranger), Code::kUnauthenticated));
    for (auto& [role, holder] : holders) {
      const absl::Status status = rule.call(holder);
      const bool allowed = rule.allowed.find(role) != std::string::npos;
      EXPECT_TRUE(allowed ? admitted(status) : absl::IsPermissionDenied(status)) << role << status;
    }
    EXPECT_TRUE(admitted(rule.call(api)));
    api.Create("line").IgnoreError();
  }
  Must(api.Create("third"));
  EXPECT_EQ(Must(holders.at('s').Call(&Stub::ListStations, "")).stations_size(), 1);
  EXPECT_EQ(Must(holders.at('x').Call(&Stub::ListStations, "")).stations_size(), 0);
  EXPECT_EQ(Must(holders.at('o').Call(&Stub::ListStations, "")).stations_size(), 2);
}

TEST_F(AccessTest, SecretsReachNeitherTheLogNorTheDatabase) {
  const std::string secret = NewToken("name: 'camera' role: ROLE_STATION station: 'line'");
  Api station = With(secret);
  Must(station.Add("line", ToySamples(1)));
  Must(station.Call(&Stub::CorrectSamples,
                    "station: 'line' corrections { sample_id: 's0' label: 'a' }"));
  EXPECT_EQ(Must(api.Call(&Stub::ListSampleChanges, "station: 'line'")).changes(0).author(),
            "camera");
  EXPECT_FALSE(station.Backup().ok());
  EXPECT_FALSE(With(secret + "x").Backup().ok());
  server.Stop();
  const std::string everything = server.log() + Must(ReadWholeFile(server.database()));
  EXPECT_TRUE(Mentions(everything, "camera"));
  EXPECT_FALSE(Mentions(everything, secret));
  EXPECT_FALSE(Mentions(everything, server.connection().token.substr(0, 40)));
  using std::filesystem::perms;
  for (const char* name : {"admin.token", "server.key", "forewarn.db"}) {
    EXPECT_EQ(std::filesystem::status(server.directory() / name).permissions(),
              perms::owner_read | perms::owner_write);
  }
}

TEST_F(AccessTest, KeysOutlastARestartAndTheAdminCannotBeLockedOut) {
  const Connection first = server.connection();
  EXPECT_TRUE(Fails(api.Call(&Stub::RevokeToken, "name: 'admin'"), Code::kFailedPrecondition));
  const std::string certificate = Must(ReadWholeFile(first.certificate_file));
  Restart();
  EXPECT_EQ(Must(ReadWholeFile(first.certificate_file)), certificate);
  EXPECT_EQ(Api(first).Get("line").name(), "line");

  server.set_flags({"--tls-cert", first.certificate_file, "--tls-key",
                    server.directory() / "server.key", "--new-admin-token"});
  Restart();
  EXPECT_TRUE(Fails(Api(first).Create("a"), Code::kUnauthenticated));
  EXPECT_TRUE(api.Create("a").ok());
}

TEST_F(AccessTest, NeedsTlsWithTheRightCertificate) {
  Connection connection = server.connection();
  connection.certificate_file.clear();
  EXPECT_TRUE(Fails(Api(connection).Create("a"), Code::kUnavailable));
  ServerProcess other({"--self-signed"});
  connection.certificate_file = other.connection().certificate_file;
  EXPECT_TRUE(Fails(Api(connection).Create("a"), Code::kUnavailable));

  other.Stop();
  other.set_flags(
      {"--tls-cert", connection.certificate_file, "--tls-key", server.directory() / "server.key"});
  EXPECT_FALSE(other.Start());
  EXPECT_TRUE(Mentions(other.log(), "is not the unencrypted PEM key"));
}

TEST(OpenAddressTest, IsRefusedWithoutTls) {
  ServerProcess server;
  server.Stop();
  for (const char* address : {"0.0.0.0:0", "[::]:0"}) {
    server.set_flags({"--listen", address});
    EXPECT_FALSE(server.Start());
    EXPECT_TRUE(Mentions(server.log(), "--self-signed"));
  }
  for (const char* address : {"127.0.0.1:1", "127.8.0.1:1", "localhost:1", "[::1]:1"}) {
    EXPECT_TRUE(IsLoopback(address)) << address;
  }
  for (const char* address : {"127.0.0.1.example:1", "localhost.example:1", "128.0.0.1:1", ":1"}) {
    EXPECT_FALSE(IsLoopback(address)) << address;
  }
}

}  // namespace
}  // namespace forewarn
